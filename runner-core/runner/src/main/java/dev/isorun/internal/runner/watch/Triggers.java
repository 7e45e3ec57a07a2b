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

  /** The same where code has changed, which is likely to be someone's work. */
  private static final int MOST_IN_A_ROW_FOR_CODE = 20;

  private static final Pattern CODE =
      Pattern.compile(".*(\\.(java|kts?|groovy|scala|gradle)|pom\\.xml|isorun\\.toml)");

  /** What a file held at the end of a round that changed it, and of how many before that. */
  private record Rewritten(String content, int repeats) {}

  private final Set<Path> pending = new TreeSet<>();
  private Map<Path, Rewritten> rewritten = Map.of();
  private Set<String> writtenLastTime = Set.of();
  private int inARow;

  private static boolean isCode(Path file) {
    return CODE.matcher(file.toString()).matches();
  }

  /** Returns whether one of these files makes the tests that are running now pointless. */
  public synchronized boolean add(Set<Path> changed) {
    pending.addAll(changed);
    return changed.stream()
        .anyMatch(file -> isCode(file) && !writtenLastTime.contains(file.toString()));
  }

  /** Drops what the round has done itself, unless it was cut short and so needs another anyway. */
  public synchronized void roundEnded(Set<String> writtenByTests, boolean cutShort, Log log) {
    writtenLastTime = Set.copyOf(writtenByTests);
    if (cutShort) {
      return;
    }
    pending.removeIf(this::isOfTests);
    Map<Path, Rewritten> now = new HashMap<>();
    for (Path file : List.copyOf(pending)) {
      String content = Files.exists(file) ? Digest.ofContent(file) : "absent";
      Rewritten before = rewritten.get(file);
      int repeats = before != null && before.content().equals(content) ? before.repeats() + 1 : 0;
      now.put(file, new Rewritten(content, repeats));
      // A person may undo an edit during a round, but hardly in each.
      if (repeats > (isCode(file) ? 1 : 0)) {
        pending.remove(file);
      }
    }
    rewritten = now;
    inARow = pending.isEmpty() ? 0 : inARow + 1;
    if (inARow
        > (pending.stream().anyMatch(Triggers::isCode) ? MOST_IN_A_ROW_FOR_CODE : MOST_IN_A_ROW)) {
      log.warn(
          pending.iterator().next()
              + " changes in every round, so this state may be older than that file: press Enter to run again");
      pending.clear();
      inARow = 0;
    }
  }

  /** A directory that tests have renamed stands for all beneath it. */
  private boolean isOfTests(Path file) {
    return Stream.iterate(file, Objects::nonNull, Path::getParent)
        .limit(isCode(file) ? 1 : Long.MAX_VALUE)
        .anyMatch(path -> writtenLastTime.contains(path.toString()));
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
