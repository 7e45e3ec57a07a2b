package dev.isorun.internal.runner.project.maven;

import dev.isorun.internal.fork.base.ExternalCommand;
import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.project.tool.BuildFacts;
import dev.isorun.internal.runner.project.tool.BuildFiles;
import dev.isorun.internal.runner.project.tool.BuildTool;
import dev.isorun.internal.runner.project.tool.ProjectRequest;
import dev.isorun.internal.runner.support.Digest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A Maven project, or one module of a larger one. */
public final class MavenBuild implements BuildTool {
  private final ProjectRequest request;
  private final Path top;
  private final Maven maven;

  public MavenBuild(ProjectRequest request) {
    if (!request.tasks().isEmpty()) {
      throw new UsageException(
          "--task names a Gradle task, and this is a Maven project: choose an execution with"
              + " --module");
    }
    this.request = request;
    this.top = choosesProjects(request.buildArgs()) ? request.root() : reactorOf(request.root());
    this.maven = new Maven(request, top);
  }

  public static boolean isAt(Path directory) {
    return BuildFiles.holdsAny(directory, "pom.xml");
  }

  private static boolean choosesProjects(List<String> arguments) {
    return arguments.stream()
        .anyMatch(word -> word.matches("(-f|--file|-pl|--projects|-N|--non-recursive)(=.*)?"));
  }

  /** The highest directory whose POM lists this one as a module, directly or through others. */
  public static Path reactorOf(Path module) {
    Path top = module;
    for (Path above = module.getParent(); above != null; above = above.getParent()) {
      if (isAt(above) && lists(above, top)) {
        top = above;
      }
    }
    return top;
  }

  private static boolean lists(Path aggregator, Path module) {
    return PomModules.in(aggregator.resolve("pom.xml")).stream()
        .map(name -> aggregator.resolve(name).normalize())
        .anyMatch(path -> path.equals(module) || path.equals(module.resolve("pom.xml")));
  }

  @Override
  public String name() {
    return "Maven";
  }

  @Override
  public Path top() {
    return top;
  }

  @Override
  public List<String> arguments() {
    return request.toolArguments();
  }

  @Override
  public void identify(Digest digest) {
    BuildFiles.identify(digest, maven.launcher());
    digest.add(top.toString()).addStamp(Path.of(System.getProperty("user.home"), ".mavenrc"));
  }

  @Override
  public TestModule pausedAt(BuildFacts section) {
    return new SurefireExecution(section, request.log()).toOwnModule(request.root());
  }

  @Override
  public void build(Path answer, @Nullable Pause pause) {
    List<String> arguments = new ArrayList<>(arguments());
    arguments.add(pause != null && pause.integration() ? "verify" : "test");
    if (pause != null) {
      arguments.add("-Disorun.probe.pause=" + pause.directory());
    }
    if (!request.build()) {
      arguments.add("-Disorun.probe.noBuild=true");
    }
    if (request.allTests()) {
      arguments.add("-Disorun.probe.allTests=true");
    }
    if (request.runsTests()) {
      arguments.add("-Disorun.probe.runsTests=true");
    }
    List<String> narrowed = new ArrayList<>(arguments);
    if (!top.equals(request.root())) {
      narrowed.add("-Disorun.probe.module=" + request.root());
    }
    List<String> wrapper = Pause.wrapper(pause);
    Duration limit = Pause.limit(pause);
    ExternalCommand.Result result = maven.run(wrapper, narrowed, answer, limit);
    if (BuildFacts.read(answer).has("outsideReactor")) {
      result = new Maven(request, request.root()).run(wrapper, arguments, answer, limit);
    }
    BuildFacts facts = BuildFacts.read(answer);
    if (result.exitCode() != 0 && !facts.has("abandoned")) {
      throw new SetupException("Maven failed in " + top + ":\n" + Maven.errors(result.output()));
    }
    if (facts.isEmpty()) {
      throw new SetupException(
          "Maven ended without building "
              + top
              + ": check --build-arg and .mvn/maven.config\n"
              + Maven.errors(result.output()));
    }
  }

  @Override
  public List<TestModule> modules(BuildFacts facts) {
    List<TestModule> modules = new ArrayList<>();
    for (BuildFacts execution : facts.testSections()) {
      List<String> later =
          facts.entries("laterInclude").stream()
              .filter(include -> include.getKey().equals(execution.text("testClassesDirectory")))
              .map(Map.Entry::getValue)
              .toList();
      modules.add(new SurefireExecution(execution, request.log()).toModule(request.root(), later));
    }
    return modules;
  }

  @Override
  public void sayWhatIsLeftOut(BuildFacts facts) {
    List<String> later =
        facts.entries("laterTests").stream()
            .filter(tests -> Files.isDirectory(Path.of(tests.getKey())))
            .map(Map.Entry::getValue)
            .map(
                plugin ->
                    plugin.contains("failsafe")
                        ? "Failsafe's tests"
                        : "Surefire's executions after the test phase")
            .distinct()
            .toList();
    if (!later.isEmpty()) {
      request
          .log()
          .warn(String.join(" and ", later) + " are left out: --integration runs them too");
    }
  }
}
