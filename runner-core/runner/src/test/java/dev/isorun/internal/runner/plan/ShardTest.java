package dev.isorun.internal.runner.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.runner.config.Settings;
import dev.isorun.internal.runner.config.Shard;
import dev.isorun.internal.runner.discovery.ScannedClass.Cohesion;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.select.IdScope;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ShardTest {
  private static final Variant VARIANT =
      new Variant(
          TestModule.plain(Path.of("/"), List.of(), List.of()),
          new IdScope(null, null, new TreeMap<>()),
          Settings.NONE);

  private static Plan plan(int tests) {
    Grouping grouping = new Grouping();
    for (int i = 0; i < tests; i++) {
      grouping.add(
          VARIANT,
          new Target(new TestInfo("T#m" + i, null, "T", "m" + i, "m"), "T", null),
          Cohesion.NONE);
    }
    return Plan.of(grouping.forks(), List.of());
  }

  @Test
  void shardsCoverEveryTestOnceAndDifferByNoMoreThanTheLongestFork() {
    for (int seed = 0; seed < 100; seed++) {
      Random random = new Random(seed);
      Plan whole = plan(random.nextInt(40));
      int count = 1 + random.nextInt(6);
      Map<String, Long> durations = new HashMap<>();
      whole
          .forks()
          .forEach(fork -> durations.put(fork.ids().get(0), (long) random.nextInt(20_000)));

      List<Plan> shards =
          IntStream.rangeClosed(1, count)
              .mapToObj(i -> Sharding.partOf(whole, new Shard(i, count), durations))
              .toList();

      assertThat(shards.stream().flatMap(shard -> shard.forks().stream()))
          .containsExactlyInAnyOrderElementsOf(whole.forks());
      assertThat(shards.stream().map(Plan::hash).distinct()).hasSize(1);
      List<Long> loads =
          shards.stream()
              .map(
                  s -> s.forks().stream().mapToLong(f -> 300 + durations.get(f.ids().get(0))).sum())
              .toList();
      assertThat(Collections.max(loads) - Collections.min(loads))
          .as("seed %d", seed)
          .isLessThanOrEqualTo(20_300);
    }
  }

  @Test
  void shardsThatWereSplitDifferentlyAreOfDifferentPlans() {
    Plan whole = plan(4);

    assertThat(Sharding.partOf(whole, new Shard(1, 2), Map.of("T#m0", 1L, "T#m3", 60_000L)).hash())
        .isNotEqualTo(Sharding.partOf(whole, new Shard(2, 2), Map.of()).hash());
  }
}
