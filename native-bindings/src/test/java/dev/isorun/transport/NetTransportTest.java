package dev.isorun.transport;

import static dev.isorun.transport.TransportException.Status.INVALID_ARGUMENT;
import static dev.isorun.transport.TransportException.Status.INVALID_USAGE;
import static dev.isorun.transport.TransportException.Status.TIMEOUT;
import static dev.isorun.transport.testing.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.transport.fabric.PathCounters;
import dev.isorun.transport.NetTransport.Listener;
import dev.isorun.transport.NetTransport.Request;
import dev.isorun.transport.NetTransport.Slot;
import dev.isorun.transport.testing.Link;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds for every transport. */
@ParameterizedClass
@ValueSource(strings = {"tcp", "shm", "ABI=6", "ABI=8", "ABI=9", "ABI=10", "ABI=11", "ABI=12"})
class NetTransportTest {
  @Parameter String kind;
  private Link link;

  @BeforeEach
  void connect() {
    link = Link.over(kind);
  }

  @AfterEach
  void disconnect() {
    if (link != null) {
      link.close();
    }
  }

  @Test
  void reportsTheMessageSizeAndTouchesNothingBeyondIt() {
    for (int size : new int[] {0, 1, 4097, 8184, 8185, 16385, 3 << 20}) {
      link.target.fill((byte) 7);
      Link.Tracked receive = link.receive(link.slot(3, size + 100, -5));
      Link.Tracked send = link.send(11, size, -5);
      link.settle();

      assertThat(List.of(send.sizes[0], receive.sizes[0])).containsOnly(size);
      link.assertCopied(11, 3, size);
      assertThat(Arrays.copyOfRange(link.target.toBytes(), 3 + size, 103 + size)).containsOnly(7);
    }
  }

  @Test
  void aTagNeverSelectsALaterReceive() {
    link.receive(link.slot(0, 20_000, 8));
    link.receive(link.slot(20_000, 20_000, 0));
    for (int i = 0; i < 50; i++) {
      link.poll();
      assertThat(link.trySend(0, 20_000, 0)).isNull();
    }
    link.send(1, 20_000, 8);
    link.send(2, 20_000, 0);
    link.settle();

    link.assertCopied(1, 0, 20_000);
    link.assertCopied(2, 20_000, 20_000);
  }

  @Test
  void theKthSendOfATagLandsInTheKthSlotOfThatTag() {
    int seeds = kind.contains("=") ? 3 : 40;
    for (int seed = 0; seed < seeds; seed++) {
      new RandomTraffic(link, seed).runAndCheck();
    }
    PathCounters.of(link.sender)
        .ifPresent(
            paths -> {
              assertThat(paths.eager()).isGreaterThan(100);
              assertThat(paths.write()).isGreaterThan(100);
              assertThat(paths.pushback()).isGreaterThan(100);
            });
  }

  @Test
  void refusesBadSlotsBeforeAnyNativeCall() {
    Slot good = link.slot(0, 1, 0);

    assertFails(INVALID_ARGUMENT, "1 to 8 slots, not 0", link.receiver::receive);
    assertFails(
        INVALID_ARGUMENT,
        "not 9",
        () -> link.receiver.receive(Collections.nCopies(9, good).toArray(Slot[]::new)));
    assertFails(INVALID_ARGUMENT, "not registered with this end", () -> link.sender.send(good));
    assertFails(INVALID_ARGUMENT, "do not fit", () -> link.trySend(Link.CAPACITY, 1, 0));
    assertFails(INVALID_ARGUMENT, "do not fit", () -> link.trySend(-1, 1, 0));
    assertFails(INVALID_ARGUMENT, "do not fit", () -> link.trySend(0, -1, 0));
    assertFails(
        INVALID_ARGUMENT,
        "do not fit",
        () -> link.sender.send(new Slot(link.out, Long.MAX_VALUE, 8, 0)));
    assertFails(INVALID_ARGUMENT, "128 bytes", () -> link.left.connect(new byte[3]));
    link.in.close();
    assertFails(INVALID_USAGE, "region is closed", () -> link.receiver.receive(good));
  }

  @Test
  void closedObjectsRefuseCalls() {
    Listener listener = link.right.listen();
    Request pending = link.receiver.receive(link.slot(0, 1, 0));
    link.right.close();

    assertFails(INVALID_USAGE, "connection is closed", () -> pending.test(null));
    assertFails(INVALID_USAGE, "connection is closed", () -> link.receiver.register(link.target));
    assertFails(INVALID_USAGE, "listener is closed", listener::accept);
    assertFails(INVALID_USAGE, "transport is closed", link.right::listen);
    link.in.close();
  }

  @Test
  void memoryOutlivesItsCloseWhileARequestUsesIt() {
    Request receive = link.receiver.receive(link.slot(0, Link.CAPACITY, 0));
    link.in.close();
    link.target.close();
    link.send(0, Link.CAPACITY, 0);
    int[] size = new int[1];

    assertFails(INVALID_ARGUMENT, "room for 0", () -> receive.test(new int[0]));
    Link.until(() -> link.poll() >= 0 && receive.test(size));
    assertThat(size).containsExactly(Link.CAPACITY);
    assertFails(INVALID_USAGE, "completed already", () -> receive.test(null));
  }

  @Test
  void waitsAndOutstandingReceivesAreBounded() {
    Request first = link.receiver.receive(link.slot(0, 1, 0));
    for (int i = 1; i < 128; i++) {
      link.receive(link.slot(i, 1, 0));
    }

    assertFails(TIMEOUT, "waited 5 ms", () -> first.await(null, Duration.ofMillis(5)));
    assertFails(INVALID_USAGE, "128 receives", () -> link.receiver.receive(link.slot(0, 1, 0)));
  }
}
