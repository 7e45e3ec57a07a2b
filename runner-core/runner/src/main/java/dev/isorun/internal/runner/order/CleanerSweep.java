package dev.isorun.internal.runner.order;

import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.runner.order.search.Result;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * A run of the culprits, a candidate and the subject, for each candidate until the subject passes.
 */
final class CleanerSweep extends TrialResults {
  private static final int ALWAYS_TRIED = 12;
  private static final Duration BUDGET = Duration.ofSeconds(1);

  private final Target watched;
  private final List<Target> candidates;
  private final LongSupplier nanoClock;
  private final SortedMap<Integer, Result> afterCandidate = new TreeMap<>();
  private int runsBefore;
  private int current = -1;
  private long deadline;

  CleanerSweep(
      List<Target> culprits,
      List<Target> candidates,
      List<Target> subject,
      LongSupplier nanoClock) {
    super(
        candidates.stream()
            .flatMap(candidate -> Stream.of(culprits, List.of(candidate), subject))
            .flatMap(List::stream)
            .toList());
    this.watched = subject.get(subject.size() - 1);
    this.candidates = candidates;
    this.nanoClock = nanoClock;
  }

  @Override
  void begins(Target test) {
    int index = candidates.indexOf(test);
    if (index < 0) {
      return;
    }
    if (current < 0) {
      deadline = nanoClock.getAsLong() + BUDGET.toNanos();
    }
    if (hit() >= 0 || (index >= ALWAYS_TRIED && nanoClock.getAsLong() - deadline > 0)) {
      stop();
    }
    current = index;
    runsBefore = runsOf(watched).size();
  }

  @Override
  void ends(Target test, Result result) {
    // A subject that is its own culprit runs twice for each candidate, and only the first counts.
    if (test.equals(watched) && current >= 0 && runsOf(test).size() == runsBefore + 1) {
      afterCandidate.merge(current, result, Result::and);
    }
  }

  /** The first candidate after which the subject passed, or -1. */
  int hit() {
    return afterCandidate.entrySet().stream()
        .filter(entry -> entry.getValue() == Result.PASS)
        .mapToInt(Map.Entry::getKey)
        .findFirst()
        .orElse(-1);
  }
}
