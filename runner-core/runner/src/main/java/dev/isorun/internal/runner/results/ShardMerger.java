package dev.isorun.internal.runner.results;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.config.Shard;
import dev.isorun.internal.runner.support.Names;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Joins the results of all shards of one plan, or of the executions of one build. */
public final class ShardMerger {

  private static final int MISSING_SHOWN = 10;

  private record Part(Path file, int index, int count, StoredResults results) {}

  private ShardMerger() {}

  /**
   * The shards as one run in which they started together, each with slots of its own. It is
   * complete if all of them are. The order of the files does not matter.
   *
   * @throws UsageException if a shard is missing, doubled or from another plan
   */
  public static StoredResults merge(List<Path> files) {
    NavigableMap<Integer, Part> shards = new TreeMap<>();
    try {
      for (Path file : files) {
        StoredResults results = ResultsFile.open(file);
        try {
          admit(file, results, shards);
        } catch (RuntimeException e) {
          results.close();
          throw e;
        }
      }
      checkNoneMissing(shards);
      return join(shards);
    } finally {
      shards.values().forEach(shard -> shard.results().close());
    }
  }

  /** Two executions of one build as one run. A test that both have was run again. */
  public static StoredResults append(Results earlier, Results later) {
    RunInfo first = earlier.run();
    RunInfo second = later.run();
    long offset =
        Math.max(
            0,
            Duration.between(Instant.parse(first.startedAt()), Instant.parse(second.startedAt()))
                .toMillis());
    // Executions that overlap in time had slots of their own.
    int jobsBeside = offset < first.durationMs() ? first.jobs() : 0;
    Journal merged = Journal.temporary();
    try {
      add(earlier, fork -> fork, merged, ShardMerger::retried);
      add(later, fork -> shifted(fork, 0, offset), merged, ShardMerger::retried);
      merged.finish(
          new RunInfo(
              first.startedAt(),
              Math.max(first.durationMs(), offset + second.durationMs()),
              first.complete() && second.complete(),
              first.isolation(),
              Math.max(first.jobs(), jobsBeside + second.jobs()),
              // Whatever order a parallel build ends its executions in, and whatever a shard
              // retries.
              Objects.equals(first.shard(), second.shard())
                  ? Collections.min(List.of(first.planHash(), second.planHash()))
                  : first.planHash(),
              first.shard(),
              Stream.concat(
                      first.projectArgs().stream(),
                      second.projectArgs().stream()
                          .filter(arg -> !first.projectArgs().contains(arg)))
                  .toList(),
              first.failOn(),
              Stream.concat(first.buildFailures().stream(), second.buildFailures().stream())
                  .toList()));
      return merged;
    } catch (RuntimeException e) {
      merged.close();
      throw e;
    }
  }

  private static TestResult retried(TestResult earlier, TestResult later) {
    List<Outcome> attempts = new ArrayList<>(earlier.attempts());
    attempts.add(earlier.outcome());
    attempts.addAll(later.attempts());
    Outcome last = later.outcome();
    boolean flaky =
        last.status() == Status.PASSED
            && attempts.stream().anyMatch(attempt -> attempt.status().isFailure());
    return later.with(
        flaky ? last.with(Status.FLAKY, last.warnings()) : last, attempts, later.ranks());
  }

  private static void admit(Path file, StoredResults results, NavigableMap<Integer, Part> shards) {
    String name = results.run().shard();
    if (name == null) {
      throw new UsageException(
          file + " is a whole run, not a shard. Pass only the files of `isorun run --shard I/N`");
    }
    Shard place;
    try {
      place = Shard.parse(name);
    } catch (UsageException e) {
      throw new UsageException(file + ": " + e.getMessage());
    }
    Part shard = new Part(file, place.index(), place.count(), results);
    if (!shards.isEmpty()) {
      checkSamePlan(shards.firstEntry().getValue(), shard);
    }
    Part twin = shards.putIfAbsent(shard.index(), shard);
    if (twin != null) {
      throw new UsageException(
          "shard %s is given twice, in %s and %s. Pass each shard once"
              .formatted(name, twin.file(), file));
    }
  }

  private static void checkSamePlan(Part first, Part other) {
    RunInfo expected = first.results().run();
    RunInfo actual = other.results().run();
    if (first.count() != other.count()) {
      throw new UsageException(
          "%s is from another plan: it is shard %s, but %s is shard %s. Give every shard the same N"
              .formatted(other.file(), actual.shard(), first.file(), expected.shard()));
    }
    if (!expected.planHash().equals(actual.planHash())) {
      throw new UsageException(
          ("%s is from another plan: its planHash is %s, but %s has %s. Run every shard on the"
                  + " same code with the same options")
              .formatted(other.file(), actual.planHash(), first.file(), expected.planHash()));
    }
  }

  private static void checkNoneMissing(NavigableMap<Integer, Part> shards) {
    if (shards.isEmpty()) {
      throw new UsageException("there is nothing to merge. Pass the results file of every shard");
    }
    int count = shards.firstEntry().getValue().count();
    int missing = count - shards.size();
    if (missing > 0) {
      List<String> names =
          IntStream.rangeClosed(1, count)
              .filter(index -> !shards.containsKey(index))
              .limit(MISSING_SHOWN)
              .mapToObj(index -> index + "/" + count)
              .toList();
      throw new UsageException(
          (missing == 1 ? "shard %s is" : "shards %s are")
                  .formatted(Names.some(names, missing, MISSING_SHOWN))
              + " missing. Pass the results file of every shard");
    }
  }

  /** Closes and drops each shard as it goes, so that no id is in memory twice for long. */
  private static StoredResults join(NavigableMap<Integer, Part> shards) {
    Journal merged = Journal.temporary();
    try {
      List<RunInfo> runs = new ArrayList<>();
      int slots = 0;
      while (!shards.isEmpty()) {
        Part shard = shards.pollFirstEntry().getValue();
        try (StoredResults results = shard.results()) {
          add(shard, slots, merged);
          slots += results.run().jobs();
          runs.add(results.run());
        }
      }
      RunInfo first = runs.get(0);
      merged.finish(
          new RunInfo(
              runs.stream().map(RunInfo::startedAt).min(Comparator.naturalOrder()).orElseThrow(),
              runs.stream().mapToLong(RunInfo::durationMs).max().orElseThrow(),
              runs.stream().allMatch(RunInfo::complete),
              first.isolation(),
              slots,
              first.planHash(),
              null,
              first.projectArgs(),
              runs.stream().flatMap(run -> run.failOn().stream()).distinct().toList(),
              runs.stream().flatMap(run -> run.buildFailures().stream()).distinct().toList()));
      return merged;
    } catch (RuntimeException e) {
      merged.close();
      throw e;
    }
  }

  private static void add(Part shard, int slotsBefore, Journal merged) {
    add(
        shard.results(),
        fork -> shifted(fork, slotsBefore, 0),
        merged,
        (earlier, later) -> {
          throw new UsageException(
              ("%s is in %s and in an earlier shard too, so they did not split one plan. Run"
                      + " every shard on the same code with the same options")
                  .formatted(later.id(), shard.file()));
        });
  }

  private static void add(
      Results results,
      UnaryOperator<ForkRecord> place,
      Journal merged,
      BinaryOperator<TestResult> repeated) {
    int forksBefore = merged.forks().size();
    List<ForkRecord> forks = results.forks();
    for (ForkRecord fork : forks) {
      merged.record(merged.forks().size(), place.apply(fork));
    }
    results.forEachTest(
        test -> {
          TestResult moved =
              test.with(
                  shifted(test.outcome(), forksBefore, forks.size()),
                  shifted(test.attempts(), forksBefore, forks.size()),
                  shifted(test.ranks(), forksBefore, forks.size()));
          merged.record(
              merged.find(test.id()).map(known -> repeated.apply(known, moved)).orElse(moved));
        });
  }

  private static List<Outcome> shifted(List<Outcome> outcomes, int forksBefore, int forks) {
    return outcomes.stream().map(outcome -> shifted(outcome, forksBefore, forks)).toList();
  }

  /**
   * Renumbers the fork. An index that is out of range is dropped, or it would name the next shard's
   * fork.
   */
  private static Outcome shifted(Outcome outcome, int forksBefore, int forks) {
    Integer fork = outcome.fork();
    return outcome.inFork(fork == null || fork < 0 || fork >= forks ? null : forksBefore + fork);
  }

  private static ForkRecord shifted(ForkRecord fork, int slotsBefore, long millis) {
    return new ForkRecord(
        fork.java(),
        fork.jvmArgs(),
        fork.directory(),
        fork.slot() == Journal.UNKNOWN_FORK.slot() ? fork.slot() : slotsBefore + fork.slot(),
        fork.startMs() + millis,
        fork.setUpMs(),
        fork.durationMs(),
        fork.order(),
        fork.files(),
        fork.clearEnv(),
        fork.timeoutMs(),
        fork.inheritedOptions(),
        fork.start());
  }
}
