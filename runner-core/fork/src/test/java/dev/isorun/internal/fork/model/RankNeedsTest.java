package dev.isorun.internal.fork.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RankNeedsTest {
  @Test
  void startsTheFewestRanksThatWillDoOrElseSaysWhyNoneWill() {
    for (int seed = 0; seed < 1000; seed++) {
      Random random = new Random(seed);
      int least = 1 + random.nextInt(20);
      int most = least + random.nextInt(20);
      int leastNodes = 1 + random.nextInt(most);
      boolean powerOfTwo = random.nextBoolean();
      RankNeeds needs = new RankNeeds(least, most, powerOfTwo, leastNodes, 1024, false, Map.of());

      int fewest =
          IntStream.rangeClosed(least, most)
              .filter(n -> n >= leastNodes && (!powerOfTwo || Integer.bitCount(n) == 1))
              .min()
              .orElse(0);

      int count = needs.count(null);
      assertThat(needs.whyNotThisMany(count) == null ? count : 0)
          .as("seed %d", seed)
          .isEqualTo(fewest);
    }
  }

  @Test
  void theRunsNumberCountsOnlyWhereTheTestLeavesItOpen() {
    RankNeeds open = new RankNeeds(2, 8, false, 1, 2, false, Map.of());

    assertThat(RankNeeds.exactly(4).count(16)).isEqualTo(4);
    assertThat(open.count(16)).isEqualTo(8);
    assertThat(open.whyNotThisMany(open.count(1))).isEqualTo("needs at least 2 ranks, and has 1");
    assertThat(open.whyNotOnNodes(3)).isEqualTo("needs at most 2 nodes, and has 3");
  }

  @Test
  void refusesWhatNoRunCouldMeet() {
    assertThatThrownBy(() -> RankNeeds.exactly(1025)).hasMessageContaining("1 to 1,024 ranks");
    assertThatThrownBy(() -> new RankNeeds(2, 2, false, 3, 4, false, Map.of()))
        .hasMessageContaining("correct the bounds");
    assertThatThrownBy(() -> new RankNeeds(2, 2, false, 1, 1, false, Map.of(2, Map.of("A", "b"))))
        .hasMessageContaining("there is no rank 2");
  }
}
