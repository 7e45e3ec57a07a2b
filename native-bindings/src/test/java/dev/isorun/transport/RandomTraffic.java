package dev.isorun.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.transport.NetTransport.Slot;
import dev.isorun.transport.testing.Link;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Seeded receives and sends in a random interleaving, checked against the matching rule. */
final class RandomTraffic {
  private static final int TAGS = 4;
  private static final int SLOT_BYTES = 9000;
  private static final int[] SIZES = {0, 1, 100, 1024, 1024, 4097, 8184, 8184, 8185, SLOT_BYTES};

  private record Message(int from, int to, int size, int tag) {}

  private final Link link;
  private final int seed;
  private final Random random;
  private final List<List<Message>> groups = new ArrayList<>();
  private final List<Deque<Message>> unsent = new ArrayList<>();
  private final List<Link.Tracked> receives = new ArrayList<>();

  RandomTraffic(Link link, int seed) {
    this.link = link;
    this.seed = seed;
    random = new Random(seed);
    IntStream.range(0, TAGS).forEach(tag -> unsent.add(new ArrayDeque<>()));
    int to = 0;
    for (int g = 0; g < 40; g++) {
      List<Message> group = new ArrayList<>();
      for (int n = random.nextBoolean() ? 1 : 1 + random.nextInt(8); n > 0; n--, to += SLOT_BYTES) {
        Message message =
            new Message(
                random.nextInt(1 << 20),
                to,
                SIZES[random.nextInt(SIZES.length)],
                random.nextInt(TAGS));
        group.add(message);
        unsent.get(message.tag()).add(message);
      }
      groups.add(group);
    }
  }

  void runAndCheck() {
    link.target.fill((byte) 0);
    // From a receiver that is nearly always late to one that is nearly always early.
    int receiveOdds = 2 + seed * 7 % 40;
    Link.until(
        () -> {
          int move = random.nextInt(100);
          if (move < receiveOdds) {
            postNext();
          } else if (move < 75) {
            sendNext(unsent.get(random.nextInt(TAGS)));
          } else {
            link.poll();
          }
          return receives.size() == groups.size() && unsent.stream().allMatch(Deque::isEmpty);
        });
    link.settle();
    for (int g = 0; g < groups.size(); g++) {
      for (int i = 0; i < groups.get(g).size(); i++) {
        Message message = groups.get(g).get(i);
        assertThat(receives.get(g).sizes[i])
            .as("seed %d, receive %d, slot %d", seed, g, i)
            .isEqualTo(message.size());
        link.assertCopied(message.from(), message.to(), message.size());
      }
    }
  }

  private void postNext() {
    if (receives.size() < groups.size()) {
      receives.add(
          link.receive(
              groups.get(receives.size()).stream()
                  .map(message -> link.slot(message.to(), SLOT_BYTES, message.tag()))
                  .toArray(Slot[]::new)));
    }
  }

  private void sendNext(Deque<Message> queue) {
    Message next = queue.peek();
    if (next != null && link.trySend(next.from(), next.size(), next.tag()) != null) {
      queue.remove();
    }
  }
}
