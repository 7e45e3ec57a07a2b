package dev.isorun.internal.fork.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.fork.model.InvocationRange;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.TestInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** However often a JVM dies in a tree of dynamic tests, each of them runs exactly once. */
class InvocationProgressTest {
  private static final TestInfo FACTORY =
      new TestInfo("T#f", "[engine:junit-jupiter]/[class:T]/[test-factory:f()]", "T", "f", "f");

  @Test
  void everyDynamicTestRunsOnceAndInOrder() {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      List<List<Integer>> leaves = new ArrayList<>();
      grow(List.of(), random, leaves);
      List<List<Integer>> ran = new ArrayList<>();
      List<Target> work =
          List.of(
              new Target(FACTORY, "T", random.nextBoolean() ? null : InvocationRange.ONE_BY_ONE));

      for (int forks = 0; !work.isEmpty(); forks++) {
        assertThat(forks).as("forks, seed %d", seed).isLessThanOrEqualTo(2 * leaves.size() + 1);
        work = fork(work, leaves, ran, random);
      }

      assertThat(ran).as("seed %d", seed).isEqualTo(leaves);
    }
  }

  private static void grow(List<Integer> parent, Random random, List<List<Integer>> leaves) {
    for (int index = 1, count = 1 + random.nextInt(4); index <= count; index++) {
      List<Integer> child = Stream.concat(parent.stream(), Stream.of(index)).toList();
      if (child.size() < 3 && random.nextInt(3) == 0) {
        grow(child, random, leaves);
      } else {
        leaves.add(child);
      }
    }
  }

  /** Does what Jupiter does with these targets, dying in one test out of three. */
  private static List<Target> fork(
      List<Target> targets, List<List<Integer>> leaves, List<List<Integer>> ran, Random random) {
    InvocationProgress progress = new InvocationProgress();
    progress.targets.addAll(targets);
    progress.started(FACTORY.id());
    for (List<Integer> leaf : leaves) {
      if (targets.stream()
          .anyMatch(target -> target.range() == null || target.range().holds(leaf))) {
        for (int depth = 1; depth <= leaf.size(); depth++) {
          progress.started(FACTORY.parsedId().at(leaf).upTo(depth).toString());
        }
        ran.add(leaf);
        if (random.nextInt(3) == 0) {
          return progress.remaining();
        }
      }
    }
    progress.settled = true;
    return progress.remaining();
  }
}
