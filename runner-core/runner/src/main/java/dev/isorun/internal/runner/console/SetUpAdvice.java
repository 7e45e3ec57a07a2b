package dev.isorun.internal.runner.console;

import dev.isorun.internal.fork.base.Durations;
import dev.isorun.internal.fork.clone.Start;
import dev.isorun.internal.runner.results.ForkRecord;
import dev.isorun.internal.runner.results.TestResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Names the classes whose forks spend most of a run on starting and setting up again and again. */
final class SetUpAdvice {
  private static final long LEAST_SAVING_MS = 3000;
  private static final int CLASSES_SHOWN = 5;

  private static final class Cost {
    int forks;
    long setUpMs;
    boolean cloned;

    long savingMs() {
      return setUpMs - setUpMs / forks;
    }
  }

  private final Map<String, Cost> byClass = new HashMap<>();
  private final Map<Integer, @Nullable String> classOfFork = new HashMap<>();
  private final Predicate<String> shareable;
  private long setUpMs;
  private long forkMs;

  /** {@code shareable} accepts the classes whose set-up {@code --share-setup} could run once. */
  SetUpAdvice(Predicate<String> shareable) {
    this.shareable = shareable;
  }

  /** Only a first attempt with no config, cell or ranks could share a JVM with its class. */
  void on(TestResult test) {
    if (test.outcome().fork() == null || test.className() == null) {
      return;
    }
    boolean plain =
        test.config() == null
            && test.cell() == null
            && test.attempts().isEmpty()
            && test.ranks().isEmpty();
    String topLevel = test.className().replaceFirst("\\$.*", "");
    classOfFork.put(test.outcome().fork(), plain ? topLevel : null);
  }

  void on(int index, ForkRecord fork) {
    setUpMs += fork.setUpMs();
    forkMs += fork.durationMs();
    String className = classOfFork.remove(index);
    if (className != null) {
      Cost cost = byClass.computeIfAbsent(className, name -> new Cost());
      cost.forks++;
      cost.cloned |= fork.start() == Start.CLONE;
      cost.setUpMs += fork.setUpMs();
    }
  }

  List<String> lines() {
    if (setUpMs * 2 <= forkMs) {
      return List.of();
    }
    List<String> lines = new ArrayList<>();
    byClass.entrySet().stream()
        .filter(entry -> entry.getValue().savingMs() >= LEAST_SAVING_MS)
        .sorted(Comparator.comparingLong(entry -> -entry.getValue().savingMs()))
        .limit(CLASSES_SHOWN)
        .forEach(
            entry ->
                lines.add(
                    "  %s (%d forks, %s to save%s)"
                        .formatted(
                            entry.getKey(),
                            entry.getValue().forks,
                            Durations.format(Duration.ofMillis(entry.getValue().savingMs())),
                            entry.getValue().cloned && shareable.test(entry.getKey())
                                ? "; --share-setup keeps a process per test"
                                : "")));
    if (!lines.isEmpty()) {
      lines.add(
          0,
          "JVM start and class set-up took %d%% of the forks' time. These would gain most from isolation = \"class\":"
              .formatted(100 * setUpMs / forkMs));
    }
    return lines;
  }
}
