package dev.isorun.internal.runner.watch;

import dev.isorun.internal.runner.support.Digest;
import dev.isorun.internal.runner.support.Log;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Decides which changes call for another round. Tests and builds write into the tree too, and must
 * not keep the rounds going. Thread-safe.
 */
public final class Triggers {
  /** After so many rounds in a row that were each caused during the one before, it waits. */
  private static final int MOST_IN_A_ROW = 5;

  private static final Pattern CODE =
      Pattern.compile(".*(\\.(java|kts?|groovy|scala|gradle)|pom\\.xml|isorun\\.toml)");

  private final Set<Path> pending = new TreeSet<>();

  /** What the files that changed during the last round held at its end. */
  private Map<Path, String> contents = Map.of();

  private Set<String> writtenLastTime = Set.of();
  private int inARow;

  /** Returns whether one of these files makes the tests that are running now pointless. */
  public synchronized boolean add(Set<Path> changed) {
    pending.addAll(changed);
    return changed.stream()
        .anyMatch(
            file ->
                CODE.matcher(file.toString()).matches()
                    && !writtenLastTime.contains(file.toString()));
  }

  /** Drops what the round that has just ended has done itself. */
  public synchronized void roundEnded(Set<String> writtenByTests, Log log) {
    writtenLastTime = Set.copyOf(writtenByTests);
    // A directory that was renamed stands for all beneath it.
    pending.removeIf(
        file ->
            Stream.iterate(file, Objects::nonNull, Path::getParent)
                .anyMatch(
                    path ->
                        writtenByTests.contains(path.toString())
                            && (path.equals(file) || !CODE.matcher(file.toString()).matches())));
    Map<Path, String> now = new HashMap<>();
    pending.forEach(file -> now.put(file, Files.exists(file) ? Digest.ofContent(file) : "absent"));
    pending.removeIf(file -> Objects.equals(now.get(file), contents.get(file)));
    contents = now;
    inARow = pending.isEmpty() ? 0 : inARow + 1;
    if (inARow > MOST_IN_A_ROW
            && pending.stream().noneMatch(file -> CODE.matcher(file.toString()).matches())
        || inARow > 4 * MOST_IN_A_ROW) {
      log.warn(
          pending.iterator().next()
              + " changes in every round, so this state may be older than that file: press Enter to run again");
      pending.clear();
      inARow = 0;
    }
  }

  /** The changes that are waiting for a round, which is about to begin. */
  public synchronized List<Path> take() {
    List<Path> taken = List.copyOf(pending);
    pending.clear();
    return taken;
  }

  public synchronized boolean isDue() {
    return !pending.isEmpty();
  }
}
