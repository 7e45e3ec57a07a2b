package dev.isorun.internal.runner.order;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Looks for the files by which tests may have reached each other. */
final class ChangedFiles {
  private static final int MOST_VISITED = 50_000;
  private static final int MOST_NAMED = 5;

  private ChangedFiles() {}

  /** The first few beneath {@code root}, outside {@code ignored}, that were written since then. */
  static List<String> since(Instant time, Path root, Path ignored) {
    List<String> changed = new ArrayList<>();
    Deque<File> waiting = new ArrayDeque<>(List.of(root.toFile()));
    for (int visited = 0; visited < MOST_VISITED && !waiting.isEmpty(); visited++) {
      File file = waiting.remove();
      Path path = file.toPath();
      if (path.equals(ignored)
          || file.getName().equals(".git")
          || (visited > 0 && Files.isSymbolicLink(path))) {
        continue;
      }
      if (file.isDirectory()) {
        waiting.addAll(List.of(requireNonNullElse(file.listFiles(), new File[0])));
      } else if (file.lastModified() >= time.toEpochMilli()) {
        changed.add(root.relativize(path).toString());
      }
    }
    return changed.stream().limit(MOST_NAMED).sorted().toList();
  }
}
