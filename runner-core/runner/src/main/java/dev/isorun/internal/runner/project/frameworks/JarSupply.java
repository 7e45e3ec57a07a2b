package dev.isorun.internal.runner.project.frameworks;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.project.Version;
import dev.isorun.internal.runner.project.frameworks.FrameworkJar.Artifact;
import dev.isorun.internal.runner.project.gradle.GradleBuild;
import dev.isorun.internal.runner.project.maven.Maven;
import dev.isorun.internal.runner.project.maven.MavenBuild;
import dev.isorun.internal.runner.project.tool.BuildFacts;
import dev.isorun.internal.runner.project.tool.ProjectRequest;
import dev.isorun.internal.runner.support.Digest;
import dev.isorun.internal.runner.support.IoErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Finds framework jars: in the local repository, through the user's Maven, or in isorun.jar. */
final class JarSupply {
  private static final Duration LIMIT = Duration.ofMinutes(2);

  private final TestModule module;
  private final ProjectRequest request;
  private final Version platform;
  private final Map<FrameworkJar, Path> jars = new EnumMap<>(FrameworkJar.class);
  private String failure = "";

  JarSupply(TestModule module, ProjectRequest request, Version platform) {
    this.module = module;
    this.request = request;
    this.platform = platform;
  }

  Map<FrameworkJar, Path> find(List<Artifact> artifacts) {
    List<Artifact> missing = new ArrayList<>();
    Path repository = localRepository();
    for (Artifact artifact : artifacts) {
      Path jar = artifact.in(repository);
      if (!jar.toFile().isFile()) {
        jar = BuildFacts.recall(memo(artifact)).path("jar");
      }
      if (jar.toFile().isFile()) {
        jars.put(artifact.component(), jar);
      } else {
        missing.add(artifact);
      }
    }
    if (!missing.isEmpty()) {
      findElsewhere(missing);
    }
    return jars;
  }

  private void findElsewhere(List<Artifact> missing) {
    List<Path> bundled = request.cache().bundled("frameworks");
    List<Artifact> unknown = new ArrayList<>();
    for (Artifact artifact : missing) {
      // Maven could only fetch the same bytes, and takes seconds over it.
      bundled.stream()
          .filter(jar -> jar.endsWith(artifact.fileName()))
          .findFirst()
          .ifPresentOrElse(jar -> keep(artifact, jar), () -> unknown.add(artifact));
    }
    Map<String, String> fetched = unknown.isEmpty() ? Map.of() : fetch(unknown);
    for (Artifact artifact : unknown) {
      String jar = fetched.get(artifact.coordinates());
      keep(artifact, jar != null ? Path.of(jar) : nearest(artifact, bundled));
    }
  }

  private void keep(Artifact artifact, Path jar) {
    request.log().debug(artifact.coordinates() + " is supplied by " + jar);
    jars.put(artifact.component(), jar.toAbsolutePath());
    try {
      BuildFacts.of(BuildFacts.section().with("jar", jar.toAbsolutePath())).store(memo(artifact));
    } catch (IOException e) {
      // The next run looks for it again.
    }
  }

  private Path memo(Artifact artifact) {
    return request.cache().directory().resolve("frameworks").resolve(artifact.fileName() + ".path");
  }

  /** The parts of JUnit fit each other within a minor release, and no further. */
  private Path nearest(Artifact artifact, List<Path> bundled) {
    String prefix = artifact.component().artifact() + "-";
    List<String> versions = new ArrayList<>();
    for (Path jar : bundled) {
      String name = String.valueOf(jar.getFileName());
      if (name.startsWith(prefix)) {
        String version = name.substring(prefix.length(), name.length() - ".jar".length());
        if (new Version(version).isInLineOf(artifact.version())) {
          return jar;
        }
        versions.add(version);
      }
    }
    throw new SetupException(
        "the tests use JUnit Platform %s and need %s, but %s.\nisorun carries %s. Add that dependency to the test class path, or run once where Maven can download it"
            .formatted(
                platform,
                artifact.coordinates(),
                failure,
                versions.isEmpty()
                    ? "no such jar"
                    : "only versions that do not fit: " + String.join(", ", versions)));
  }

  private Path localRepository() {
    String known = module.systemProperties().get("localRepository");
    if (known != null) {
      return Path.of(known);
    }
    Path home = Path.of(System.getProperty("user.home"), ".m2");
    return new Maven(request, request.root())
        .property("maven.repo.local")
        .map(request.root()::resolve)
        .orElse(home.resolve("repository"));
  }

  private Map<String, String> fetch(List<Artifact> artifacts) {
    Path root = request.root().toAbsolutePath().normalize();
    Maven maven = new Maven(request, MavenBuild.reactorOf(root));
    if (maven.launcher().isEmpty()) {
      failure = "there is no Maven to download it with";
      return Map.of();
    }
    String wanted = artifacts.stream().map(Artifact::coordinates).collect(Collectors.joining(","));
    request.log().info("Fetching " + wanted.replace(",", ", "));
    // The state directory is in the project as a rule, so Maven finds the project's .mvn from it.
    Path scratch = request.internal("fetch-" + Digest.unique()).toAbsolutePath();
    try {
      Path pom = Files.createDirectories(scratch).resolve("pom.xml");
      Files.writeString(
          pom,
          "<project><modelVersion>4.0.0</modelVersion><groupId>dev.isorun</groupId>"
              + "<artifactId>fetch</artifactId><version>1</version></project>");
      Path answer = Files.createFile(scratch.resolve("answer"));
      List<String> arguments = repositoryArguments(root);
      arguments.addAll(List.of("--file", "" + pom, "validate", "-Disorun.probe.fetch=" + wanted));
      String output = maven.run(List.of(), arguments, answer, LIMIT).output();
      BuildFacts facts = BuildFacts.read(answer);
      failure =
          "Maven could not get it: "
              + (facts.has("failure") ? facts.text("failure") : Maven.errors(output));
      return facts.pairs("fetched");
    } catch (IOException e) {
      throw IoErrors.cannot("write to " + scratch, e);
    } catch (SetupException e) {
      if (Thread.currentThread().isInterrupted()) {
        throw e;
      }
      failure = String.valueOf(e.getMessage());
      return Map.of();
    } finally {
      FileTrees.delete(scratch);
    }
  }

  /** The build arguments that say where jars come from; the others are about the user's POM. */
  private List<String> repositoryArguments(Path root) {
    if (GradleBuild.isAt(root) && !MavenBuild.isAt(root)) {
      return new ArrayList<>(
          request.buildArgs().contains("--offline") ? List.of("--offline") : List.of());
    }
    List<String> kept = new ArrayList<>();
    String previous = "";
    String valued = "-s|-gs|-D|-P|--settings|--global-settings|--define|--activate-profiles";
    for (String argument : request.toolArguments()) {
      if (previous.matches(valued) || argument.matches("-o|--offline|(" + valued + ").*")) {
        kept.add(argument);
      }
      previous = argument;
    }
    return kept;
  }
}
