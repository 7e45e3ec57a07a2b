package dev.isorun.internal.runner.project.freshness;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.os.OperatingSystem;
import dev.isorun.internal.runner.project.tool.BuildFacts;
import dev.isorun.internal.runner.session.StateDirectory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The files that isorun writes outside its state directory: reports, and its redirected output.
 * They are listed in that directory, so that writing one into a project does not count as a change.
 */
public final class OwnFiles {
  private static final int KEPT = 500;

  private OwnFiles() {}

  /** Adds these files or directories, and the files that this process's output goes to. */
  public static void note(Path stateDirectory, Collection<Path> written) {
    Set<Path> known = read(stateDirectory);
    boolean added = false;
    for (Path file : written) {
      added |= known.add(FileTrees.real(file.toAbsolutePath().normalize()));
    }
    for (Path stream : OperatingSystem.CURRENT.redirectedOutput()) {
      added |= known.add(FileTrees.real(stream));
    }
    if (added) {
      List<Path> kept = known.stream().skip(Math.max(0, known.size() - KEPT)).toList();
      try {
        BuildFacts.of(BuildFacts.section().withAll("file", kept)).store(listIn(stateDirectory));
      } catch (IOException e) {
        // The next run takes them for changes, and builds.
      }
    }
  }

  static Set<Path> read(Path stateDirectory) {
    return new LinkedHashSet<>(BuildFacts.recall(listIn(stateDirectory)).paths("file"));
  }

  private static Path listIn(Path stateDirectory) {
    return new StateDirectory(stateDirectory).internal("builds/own-files");
  }
}
