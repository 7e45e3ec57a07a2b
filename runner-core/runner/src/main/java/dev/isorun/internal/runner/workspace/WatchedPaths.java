package dev.isorun.internal.runner.workspace;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.os.OperatingSystem;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import dev.isorun.internal.runner.project.PlainClassPath;
import dev.isorun.internal.runner.project.load.Projects;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The files on which a project's verdict may depend, apart from those that its build makes. */
public final class WatchedPaths {
  private final List<Path> roots = new ArrayList<>();
  private final Set<Path> own = new HashSet<>();
  private final boolean builds;

  public WatchedPaths(Configuration configuration, Path cache) {
    Path root = FileTrees.real(configuration.root());
    Options options = configuration.options();
    this.builds =
        Projects.hasBuild(root)
            && Stream.of(Option.CLASS_PATH, Option.SCAN, Option.GTEST).noneMatch(options::has)
            && !options.isSet(Option.NO_BUILD);
    List<Path> named = new ArrayList<>(List.of(builds ? Projects.topOf(root) : root));
    options.all(Option.CLASS_PATH).forEach(path -> named.addAll(PlainClassPath.entries(path)));
    Stream.of(Option.SCAN, Option.GTEST, Option.CONFIG_FILE)
        .forEach(option -> named.addAll(options.all(option)));
    List<Path> written = new ArrayList<>(List.of(configuration.state().path(), cache));
    written.addAll(configuration.source().reportFiles());
    written.addAll(options.all(Option.RECORDS));
    written.addAll(OperatingSystem.CURRENT.redirectedOutput());
    written.forEach(path -> own.add(FileTrees.real(path.toAbsolutePath().normalize())));
    for (Options.Given<?> given : options.given()) {
      if (given.option() == Option.ENV_FILE) {
        named.add(Path.of(given.text()));
      }
    }
    named.forEach(path -> roots.add(FileTrees.real(path.toAbsolutePath().normalize())));
  }

  public List<Path> roots() {
    return roots;
  }

  /** Whether it is Maven or Gradle that makes the classes. */
  public boolean builds() {
    return builds;
  }

  public boolean skips(Path path) {
    return own.contains(path)
        || path.endsWith("node_modules")
        || String.valueOf(path.getFileName()).matches(".*\\.log|\\.attach_pid\\d+")
        || (builds && (path.endsWith("target") || path.endsWith("build")) && isOutput(path));
  }

  /** A package may have such a name too. A Gradle module needs no build file. */
  private static boolean isOutput(Path directory) {
    Path parent = requireNonNull(directory.getParent());
    return (Projects.hasBuild(parent) || Files.isDirectory(parent.resolve("src")))
        && !Projects.hasBuild(directory);
  }
}
