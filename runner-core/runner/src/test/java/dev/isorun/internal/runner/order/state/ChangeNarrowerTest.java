package dev.isorun.internal.runner.order.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.state.ProbeProtocol;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ChangeNarrowerTest {
  private final Random random = new Random(3);

  /** Entry {@code index} of one of 20 maps, which are spread over all origins. */
  private static Change entry(int index) {
    int map = index % 20;
    String unit = "lib.C" + map + ".MAP";
    ProbeProtocol.Origin[] origins = ProbeProtocol.Origin.values();
    return Change.of(
        new Message(ProbeProtocol.CHANGE)
            .with("key", unit + "[" + index + "]")
            .with("unit", unit)
            .with("root", unit)
            .with("origin", origins[map % origins.length])
            .with("holderPath", "MAP")
            .with("path", "MAP[" + index + "]")
            .with("before", "absent")
            .with("after", "1")
            .with("sizeBefore", 0)
            .with("sizeAfter", 50));
  }

  private final List<Change> all =
      IntStream.range(0, 1000).mapToObj(ChangeNarrowerTest::entry).toList();

  @Test
  void oneEntryAmongAThousandIsFoundInFewTries() {
    for (int round = 0; round < 50; round++) {
      Change cause = all.get(random.nextInt(all.size()));
      AtomicInteger tries = new AtomicInteger();
      ChangeNarrower narrower =
          new ChangeNarrower(
              "p.ATest", some -> tries.incrementAndGet() > 0 && some.contains(cause));

      assertThat(narrower.narrow(all)).containsExactly(cause);
      assertThat(tries.get()).isLessThanOrEqualTo(22);
    }
  }

  @Test
  void entriesOfDifferentMapsThatOnlyCureTogetherAreBothFound() {
    List<Change> both = List.of(all.get(41), all.get(702));
    assertThat(new ChangeNarrower("p.ATest", some -> some.containsAll(both)).narrow(all))
        .containsExactlyInAnyOrderElementsOf(both);
  }

  @Test
  void aMapThatHasToBeEmptyIsGivenByItsSize() {
    List<Change> map = all.stream().filter(change -> change.unit().equals("lib.C7.MAP")).toList();
    assertThat(new ChangeNarrower("p.ATest", some -> some.containsAll(map)).narrow(all))
        .extracting(Change::key, Change::path, Change::before, Change::after)
        .containsExactly(tuple("lib.C7.MAP", "MAP.size", "0", "50"));
  }

  @Test
  void aCureIsFoundThoughUndoingItsNeighbourBreaksTheTest() {
    List<Change> two = List.of(all.get(2), all.get(7));
    assertThat(new ChangeNarrower("p.ATest", some -> some.equals(two.subList(1, 2))).narrow(two))
        .containsExactly(two.get(1));
  }
}
