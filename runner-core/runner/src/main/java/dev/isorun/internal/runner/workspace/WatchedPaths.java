package dev.isorun.internal.runner.workspace;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.os.OperatingSystem;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import dev.isorun.internal.runner.project.PlainClassPath;
import dev.isorun.internal.runner.project.cmake.CMakeBuild;
import dev.isorun.internal.runner.project.load.Projects;
import dev.isorun.internal.runner.project.tool.BuildFacts;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The files on which a project's verdict may depend, apart from those that its build makes.
 *
 * @param roots directories or files, which need not exist
 * @param apart what isorun and the build are known to write
 * @param builds whether isorun builds the project
 */
public record WatchedPaths(List<Path> roots, Set<Path> apart, boolean builds) {
  /** {@code facts} are the last build's, and empty before the first. */
  public static WatchedPaths of(Configuration configuration, Path cache, BuildFacts facts) {
    Path root = FileTrees.real(configuration.root());
    Options options = configuration.options();
    boolean cmake = configuration.source().isCMake();
    boolean builds =
        (cmake || Projects.hasBuild(root))
            && Stream.of(Option.CLASS_PATH, Option.SCAN, Option.GTEST).noneMatch(options::has)
            && !options.isSet(Option.NO_BUILD);
    List<Path> named = new ArrayList<>();
    named.add(!builds ? root : cmake ? CMakeBuild.sourcesOf(root) : Projects.topOf(root));
    named.add(root.resolve(Configuration.FILE_NAME));
    options.all(Option.CLASS_PATH).forEach(path -> named.addAll(PlainClassPath.entries(path)));
    Stream.of(Option.SCAN, Option.GTEST, Option.CONFIG_FILE)
        .forEach(option -> named.addAll(options.all(option)));
    for (Options.Given<?> given : options.given()) {
      if (given.option() == Option.ENV_FILE) {
        named.add(Path.of(given.text()));
      }
    }
    configuration
        .file()
        .googleTests()
        .forEach(entry -> named.add(root.resolve(entry.command().get(0))));
    List<Path> written = new ArrayList<>(List.of(configuration.state().path(), cache));
    written.addAll(configuration.source().reportFiles());
    written.addAll(options.all(Option.RECORDS));
    written.addAll(OperatingSystem.CURRENT.redirectedOutput());
    if (builds) {
      written.addAll(facts.paths("generated"));
      named.addAll(inputsOutside(facts, named.get(0)));
    }
    return new WatchedPaths(real(named), Set.copyOf(real(written)), builds);
  }

  /** As with a parent POM, a module or an included build beside the project. */
  private static List<Path> inputsOutside(BuildFacts facts, Path top) {
    List<Path> covered = facts.paths("generated");
    covered.add(top);
    return Stream.of("tree", "setting", "source")
        .flatMap(kind -> facts.paths(kind).stream())
        .filter(path -> covered.stream().noneMatch(path::startsWith) && Files.exists(path))
        .toList();
  }

  private static List<Path> real(List<Path> paths) {
    return paths.stream()
        .map(path -> FileTrees.real(path.toAbsolutePath().normalize()))
        .distinct()
        .toList();
  }

  public boolean skips(Path path) {
    return apart.contains(path)
        || path.endsWith("node_modules")
        || (String.valueOf(path.getFileName()).matches(".*\\.log|\\.attach_pid\\d+")
            && !isInSources(path))
        || (builds && (path.endsWith("target") || path.endsWith("build")) && isOutput(path))
        || (builds && Files.isDirectory(path) && CMakeBuild.isTop(path));
  }

  /** A log may be a test's resource. */
  private boolean isInSources(Path file) {
    return Stream.iterate(
            file,
            above -> above != null && roots.stream().anyMatch(above::startsWith),
            Path::getParent)
        .anyMatch(above -> above.endsWith("src"));
  }

  /** A package may have such a name too. A Gradle module needs no build file. */
  private static boolean isOutput(Path directory) {
    Path parent = requireNonNull(directory.getParent());
    return (Projects.hasBuild(parent) || Files.isDirectory(parent.resolve("src")))
        && !Projects.hasBuild(directory);
  }
}
