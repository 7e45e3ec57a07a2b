package dev.isorun.internal.runner.project.freshness;

import dev.isorun.internal.fork.os.OperatingSystem;
import dev.isorun.internal.runner.project.tool.BuildFacts;
import dev.isorun.internal.runner.project.tool.BuildFiles;
import dev.isorun.internal.runner.session.StateDirectory;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The files that isorun writes outside its state directory: reports, and its redirected output.
 * They are listed in that directory, so that writing one into a project does not count as a change.
 */
public final class OwnFiles {
  private static final String LIST = "builds/own-files";
  private static final int KEPT = 500;

  private OwnFiles() {}

  /** Adds these files or directories, and the files that this process's output goes to. */
  public static void note(Path stateDirectory, Collection<Path> written) {
    Set<Path> known = read(stateDirectory);
    boolean added = false;
    for (Path file : written) {
      added |= known.add(BuildFiles.real(file.toAbsolutePath().normalize()));
    }
    for (Path stream : OperatingSystem.CURRENT.redirectedOutput()) {
      added |= known.add(BuildFiles.real(stream));
    }
    if (added) {
      BuildFiles.remember(
          new StateDirectory(stateDirectory).internal(LIST),
          known.stream()
              .skip(Math.max(0, known.size() - KEPT))
              .map(file -> BuildFacts.line("file", file.toString()))
              .collect(Collectors.joining()));
    }
  }

  static Set<Path> read(Path stateDirectory) {
    return new LinkedHashSet<>(
        BuildFacts.parse(BuildFiles.textOf(new StateDirectory(stateDirectory).internal(LIST)))
            .paths("file"));
  }
}
