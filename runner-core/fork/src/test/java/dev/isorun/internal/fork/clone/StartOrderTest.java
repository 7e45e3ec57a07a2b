package dev.isorun.internal.fork.clone;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class StartOrderTest {
  @Test
  void theFirstForkOfTheNextGroupStartsWhileThisOneSetsUp() {
    List<String> setUps = Arrays.asList("a", "b", "a", null, "c", "b", "c", "a");

    assertThat(StartOrder.of(Collections.nCopies(8, "jvm"), setUps, 2))
        .containsExactly(0, 1, 2, 7, 3, 4, 5, 6);
  }

  @Test
  void everyForkStartsOnceAndNoMoreSetUpsAreOpenThanJobs() {
    Random random = new Random(1);
    for (int round = 0; round < 300; round++) {
      int forks = random.nextInt(40);
      int jobs = 1 + random.nextInt(4);
      List<Integer> setUps = random.ints(forks, 0, 12).boxed().toList();
      List<Integer> order =
          StartOrder.of(setUps.stream().map(setUp -> setUp % 5).toList(), setUps, jobs);

      assertThat(order).hasSize(forks).doesNotHaveDuplicates();
      List<Integer> started = order.stream().map(setUps::get).toList();
      for (int at = 0; at < forks; at++) {
        Set<Integer> open = new HashSet<>(started.subList(0, at));
        open.retainAll(started.subList(at, forks));
        assertThat(open).hasSizeLessThanOrEqualTo(jobs);
      }
    }
  }
}
