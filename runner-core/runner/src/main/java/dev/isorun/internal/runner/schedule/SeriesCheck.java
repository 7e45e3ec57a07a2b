package dev.isorun.internal.runner.schedule;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.model.InvocationNames;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.fork.model.TestOutcome;
import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.runner.results.TestResult;
import dev.isorun.internal.runner.select.LateSelection;
import dev.isorun.internal.runner.support.Digest;
import dev.isorun.internal.worker.protocol.TestId;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the methods that may have missed an invocation because invocations were picked by index,
 * and their arguments come in another order in each JVM. The signs are that one invocation ran in
 * two JVMs, or that an index holds another invocation than it did in the recorded run. Each such
 * method runs once more in one JVM, and only the invocations that are new count. Thread-safe.
 */
final class SeriesCheck {
  private static final String REORDERED =
      "its method's invocations come in another order in each JVM, so it ran in one JVM with the others: give the arguments a fixed order";

  /** The invocations of one method that have a result. */
  private static final class Series {
    final PlannedFork fork;
    final Set<Target> targets = new LinkedHashSet<>();
    final BitSet indices = new BitSet();
    final Set<String> nestedIds = new HashSet<>();
    final Map<String, String> idsOfNew = new HashMap<>();
    final Map<Long, Integer> forkByName = new HashMap<>();
    int highestIndex;
    boolean suspect;

    Series(PlannedFork fork) {
      this.fork = fork;
    }

    /** Takes an id, and says whether it was free. */
    boolean take(TestId id) {
      if (id.indices().size() > 1) {
        return nestedIds.add(id.toString());
      }
      boolean free = !indices.get(id.indices().get(0));
      indices.set(id.indices().get(0));
      return free;
    }
  }

  private final LateSelection selection;
  private final Map<String, Series> byMethod = new HashMap<>();

  SeriesCheck(LateSelection selection) {
    this.selection = selection;
  }

  /** Notes the first result of an invocation. */
  synchronized void note(PlannedFork planned, TestInfo test, TestResult result) {
    String name = result.invocation();
    if (name == null) {
      return;
    }
    TestId id = test.parsedId();
    Series series = byMethod.computeIfAbsent(key(planned, id), method -> new Series(planned));
    if (series.targets.isEmpty() || planned != series.fork) {
      series.targets.addAll(planned.series(id));
    }
    if (series.take(id)) {
      series.highestIndex = Math.max(series.highestIndex, id.indices().get(0));
      Integer fork = requireNonNull(result.outcome().fork());
      Integer earlierFork = series.forkByName.putIfAbsent(digest(name), fork);
      String recorded = selection.recordedInvocation(result.id());
      series.suspect |=
          earlierFork != null && !earlierFork.equals(fork) && InvocationNames.identifies(name);
      series.suspect |= recorded != null && !recorded.equals(name);
    }
  }

  /** A job for each method that is in doubt. */
  synchronized List<Job> jobs() {
    return byMethod.values().stream()
        .filter(series -> series.suspect)
        .map(
            series ->
                new Job(
                    series.fork.with(List.copyOf(series.targets)),
                    Job.Goal.COMPLETE_SERIES,
                    series.fork.variant().retries(),
                    Set.of()))
        .toList();
  }

  /** Whether such a job runs every invocation. It cannot if discovery found them one by one. */
  synchronized boolean isWhole(Job job) {
    List<Target> targets = job.fork().targets();
    return targets.get(0).test().parsedId().indices().isEmpty()
        || targets.stream()
            .allMatch(
                target ->
                    selection.recordedInvocation(
                            ResultMaker.id(job.fork().variant(), target.test().id()))
                        == null);
  }

  /** The outcome of such a job under an id that is free; null if its invocation has a result. */
  synchronized @Nullable TestOutcome ifNew(
      PlannedFork fork, TestOutcome outcome, @Nullable String name) {
    TestId id = outcome.test().parsedId();
    Series series = byMethod.get(key(fork, id));
    if (series == null || name == null) {
      return outcome.verdict().isFailure() ? outcome : null;
    }
    if (series.forkByName.containsKey(digest(name))) {
      return null;
    }
    String free =
        series.idsOfNew.computeIfAbsent(
            id.toString(),
            own -> {
              TestId candidate = id;
              while (!series.take(candidate)) {
                candidate = id.upTo(0).at(List.of(++series.highestIndex));
              }
              return candidate.toString();
            });
    return outcome.verdict().isFailure() || !free.equals(id.toString())
        ? outcome.movedTo(free, REORDERED)
        : outcome;
  }

  /**
   * Stands for a name, because a method can have more invocations than memory has room for names.
   */
  private static long digest(String name) {
    return new Digest().add(name).value();
  }

  private static String key(PlannedFork fork, TestId id) {
    return fork.variant().scope().id(id.upTo(0).toString());
  }
}
