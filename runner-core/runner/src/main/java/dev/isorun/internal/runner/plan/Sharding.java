package dev.isorun.internal.runner.plan;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.runner.config.Shard;
import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.support.Digest;
import dev.isorun.internal.worker.protocol.TestId;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.stream.IntStream;

/** Splits a plan into shards of about equal duration. */
public final class Sharding {
  /** Every fork has to start a JVM, whatever its tests take. */
  private static final long FORK_MS = 300;

  private Sharding() {}

  /**
   * One shard's forks. The longest go first, each to the shard that has least, so all machines come
   * to the same split.
   *
   * @param durations by id; what is not in it counts as the average
   */
  public static Plan partOf(Plan plan, Shard shard, Map<String, Long> durations) {
    long average = (long) durations.values().stream().mapToLong(ms -> ms).average().orElse(1);
    List<PlannedFork> forks = plan.forks();
    long[] weights = new long[forks.size()];
    // Forks that are tied together weigh on the first of them, and go where that one goes.
    int[] firsts = new int[forks.size()];
    Map<Integer, Integer> chains = new HashMap<>();
    for (int i = 0; i < weights.length; i++) {
      Dependencies.Step step = plan.dependencies().of(forks.get(i));
      firsts[i] = step == null ? i : requireNonNullElse(chains.putIfAbsent(step.chain(), i), i);
      weights[firsts[i]] +=
          FORK_MS
              + forks.get(i).ids().stream()
                  .mapToLong(id -> durations.getOrDefault(id, average))
                  .sum();
    }
    int[] owners = owners(weights, shard.count());
    List<PlannedFork> own =
        IntStream.range(0, owners.length)
            .filter(i -> owners[firsts[i]] == shard.index())
            .mapToObj(forks::get)
            .toList();
    // Shards that were balanced by different durations do not add up to the plan.
    String hash = new Digest().add(plan.hash()).add(Arrays.toString(owners)).hex();
    return new Plan(
        own,
        shard.index() == 1 ? plan.broken() : List.of(),
        hash,
        plan.late(),
        plan.dependencies());
  }

  static int[] owners(long[] weights, int count) {
    record Load(long weight, int shard) {}
    PriorityQueue<Load> loads =
        new PriorityQueue<>(Comparator.comparingLong(Load::weight).thenComparingInt(Load::shard));
    IntStream.rangeClosed(1, Math.min(count, weights.length))
        .forEach(shard -> loads.add(new Load(0, shard)));
    int[] owners = new int[weights.length];
    IntStream.range(0, weights.length)
        .boxed()
        .sorted(Comparator.comparingLong(i -> -weights[i]))
        .forEach(
            i -> {
              Load least = loads.remove();
              owners[i] = least.shard();
              loads.add(new Load(least.weight() + weights[i], least.shard()));
            });
    return owners;
  }

  /** The time of each test in earlier results, with its invocations and its share of set-up. */
  public static Map<String, Long> durations(Results results) {
    long[] setUpShare =
        results.forks().stream()
            .mapToLong(
                fork -> Math.max(0, fork.setUpMs() - FORK_MS) / Math.max(1, fork.order().size()))
            .toArray();
    Map<String, Long> durations = new HashMap<>();
    results.forEachTest(
        test -> {
          Integer fork = test.outcome().fork();
          long ms =
              test.outcome().durationMs()
                  + (fork != null && fork < setUpShare.length ? setUpShare[fork] : 0);
          durations.merge(test.id(), ms, Long::sum);
          String method = TestId.parse(test.id()).upTo(0).toString();
          if (!method.equals(test.id())) {
            durations.merge(method, ms, Long::sum);
          }
        });
    return durations;
  }
}
