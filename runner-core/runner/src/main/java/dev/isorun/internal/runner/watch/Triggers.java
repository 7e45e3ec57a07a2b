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

  /** A test that writes sources unseen would otherwise cancel every round. */
  private static final int MOST_CANCELLED = 3;

  /** Follows the name of a directory that tests have moved, and stands for all beneath it. */
  public static final String TREE = "/**";

  private static final Pattern CODE =
      Pattern.compile(
          ".*(\\.(java|kts?|groovy|scala|gradle|[ch](pp|xx)?|cc|cu|cmake)|pom\\.xml|isorun\\.toml|CMakeLists\\.txt)");

  private static final Pattern RESOURCE = Pattern.compile(".*/src/\\w+/resources/.*");

  /** What a file held at the end of a round that changed it, and of how many before that. */
  private record Rewritten(String content, int repeats) {}

  private final Set<Path> pending = new TreeSet<>();
  private Map<Path, Rewritten> rewritten = Map.of();
  private Set<String> writtenLastTime = Set.of();
  private int inARow;
  private int cancelled;

  private static boolean isCode(Path file) {
    return CODE.matcher(file.toString()).matches();
  }

  private static boolean isSource(Path file) {
    return isCode(file) || RESOURCE.matcher(file.toString().replace('\\', '/')).matches();
  }

  /** Returns whether one of these files makes the tests that are running now pointless. */
  public synchronized boolean add(Set<Path> changed) {
    pending.addAll(changed);
    return cancelled < MOST_CANCELLED
        && changed.stream()
            .anyMatch(file -> isSource(file) && !isOfTests(file) && !rewritten.containsKey(file));
  }

  /** Drops what the round has done itself, unless it was cut short and so needs another anyway. */
  public synchronized void roundEnded(Set<String> writtenByTests, boolean cutShort, Log log) {
    writtenLastTime = Set.copyOf(writtenByTests);
    cancelled = cutShort ? cancelled + 1 : 0;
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

  private boolean isOfTests(Path file) {
    return writtenLastTime.contains(file.toString())
        || Stream.iterate(file, Objects::nonNull, Path::getParent)
            .anyMatch(above -> writtenLastTime.contains(above + TREE));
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
