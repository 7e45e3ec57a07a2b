package dev.isorun.internal.runner.order;

import dev.isorun.internal.runner.results.ForkRecord;
import dev.isorun.internal.runner.results.Outcome;
import dev.isorun.internal.runner.results.ResultsFile;
import dev.isorun.internal.runner.results.StoredResults;
import dev.isorun.internal.worker.protocol.TestId;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Which tests ran when, and in which fork, in a recorded isorun run. */
public final class Timeline {
  public static final Timeline EMPTY = new Timeline(List.of());

  private final List<Attempt> attempts;

  /** One attempt at a test. Its times are estimated from its fork's, in ms since the run began. */
  private record Attempt(String id, boolean failed, ForkRecord fork, long start, long end) {
    boolean isOf(String test) {
      return id.equals(test) || TestId.parse(id).upTo(0).toString().equals(test);
    }

    boolean sharesTimeWithForkOf(Attempt other) {
      return fork != other.fork
          && fork.startMs() <= other.fork.startMs() + other.fork.durationMs()
          && other.fork.startMs() <= fork.startMs() + fork.durationMs();
    }

    /** Negative where they overlap. */
    long gapTo(Attempt other) {
      return Math.max(start, other.start) - Math.min(end, other.end);
    }
  }

  private Timeline(List<Attempt> attempts) {
    this.attempts = attempts;
  }

  /** Earlier attempts count too: a retry hides just the failures that depend on timing. */
  public static Timeline read(Path file) {
    try (StoredResults results = ResultsFile.open(file)) {
      List<ForkRecord> forks = List.copyOf(results.forks());
      Map<Integer, Map<String, Outcome>> byFork = new TreeMap<>();
      results.forEachTest(
          test ->
              Stream.concat(test.attempts().stream(), Stream.of(test.outcome()))
                  .filter(outcome -> outcome.fork() != null && outcome.fork() < forks.size())
                  .forEach(
                      outcome ->
                          byFork
                              .computeIfAbsent(outcome.fork(), index -> new HashMap<>())
                              .put(test.id(), outcome.withoutOutput())));
      List<Attempt> attempts = new ArrayList<>();
      byFork.forEach((index, outcomes) -> addAttempts(forks.get(index), outcomes, attempts));
      return new Timeline(attempts);
    }
  }

  private static void addAttempts(
      ForkRecord fork, Map<String, Outcome> outcomes, List<Attempt> to) {
    // A test whose class could not be set up never started, and so is not in the fork's order.
    Set<String> ids = new LinkedHashSet<>(fork.order());
    ids.addAll(outcomes.keySet());
    long time = fork.startMs() + fork.setUpMs();
    for (String id : ids) {
      Outcome outcome = outcomes.get(id);
      if (outcome != null) {
        to.add(
            new Attempt(id, outcome.status().isFailure(), fork, time, time + outcome.durationMs()));
        time += outcome.durationMs();
      }
    }
  }

  private Optional<Attempt> failureOf(String test) {
    return attempts.stream().filter(attempt -> attempt.failed && attempt.isOf(test)).findFirst();
  }

  /** The ids of the tests that ran before this one in the JVM in which it failed, if it did. */
  List<String> before(String test) {
    return failureOf(test)
        .map(own -> own.fork.order().stream().takeWhile(id -> !id.equals(own.id)).toList())
        .orElse(List.of());
  }

  /**
   * The ids of the tests of the forks that ran while this one failed, the closest in time first.
   */
  List<String> beside(String test) {
    return failureOf(test).stream()
        .flatMap(
            own ->
                attempts.stream()
                    .filter(own::sharesTimeWithForkOf)
                    .sorted(Comparator.comparingLong(own::gapTo)))
        .map(Attempt::id)
        .toList();
  }
}
