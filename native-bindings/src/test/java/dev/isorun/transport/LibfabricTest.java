package dev.isorun.transport;

import static dev.isorun.transport.TransportException.Status.INVALID_ARGUMENT;
import static dev.isorun.transport.TransportException.Status.REMOTE_ERROR;
import static dev.isorun.transport.testing.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.isorun.internal.transport.fabric.PathCounters;
import dev.isorun.transport.NetTransport.Connector;
import dev.isorun.transport.NetTransport.Listener;
import dev.isorun.transport.NetTransport.Receiver;
import dev.isorun.transport.NetTransport.Request;
import dev.isorun.transport.NetTransport.Sender;
import dev.isorun.transport.NetTransport.Slot;
import dev.isorun.transport.testing.Link;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Which path a message takes on libfabric, and how its connections end. */
@ParameterizedClass
@ValueSource(strings = {"tcp", "shm"})
class LibfabricTest {
  @Parameter String provider;
  private Link link;

  @BeforeEach
  void connect() {
    link = Link.over(provider);
  }

  @AfterEach
  void disconnect() {
    if (link != null) {
      link.close();
    }
  }

  @Test
  void onlySmallMessagesGoAheadAndTheyWaitForTheirReceive() {
    assertThat(link.trySend(0, 8185, 1)).isNull();
    Link.Tracked send = link.trySend(0, 8184, 1);
    for (int i = 0; i < 100; i++) {
      link.poll();
    }
    assertThat(send.done).isFalse();
    link.receive(link.slot(0, 8184, 1));
    link.settle();

    link.assertCopied(0, 0, 8184);
    assertThat(paths()).isEqualTo(new PathCounters(1, 0, 0, 1));
  }

  @Test
  void aSmallMessageIsWrittenWhenItsReceiveCameFirst() {
    postAndAnnounce(link.slot(0, 8, 1));
    link.send(0, 8, 1);
    link.settle();

    assertThat(paths()).isEqualTo(new PathCounters(0, 1, 0, 0));
  }

  @Test
  void aFullEagerQueueRefusesUntilItDrains() {
    for (int i = 0; i < 32; i++) {
      assertThat(link.trySend(i, 1024, 1)).isNotNull();
    }
    assertThat(link.trySend(32, 1024, 1)).isNull();
    for (int i = 0; i < 32; i++) {
      link.receive(link.slot(i * 1024, 1024, 1));
    }
    link.settle();

    IntStream.range(0, 32).forEach(i -> link.assertCopied(i, i * 1024, 1024));
    assertThat(paths()).isEqualTo(new PathCounters(32, 0, 0, 1));
    assertThat(link.trySend(32, 1024, 1)).isNotNull();
  }

  @Test
  void anEagerMessageIsPushedBackPastReceivesThatLackItsTag() {
    link.trySend(1, 1024, 30);
    Link.Tracked pushedBack = link.trySend(2, 1024, 40);
    link.receive(link.slot(0, 1024, 30), link.slot(20_000, 16384, 31));
    link.receive(link.slot(40_000, 16384, 20));
    link.send(3, 16384, 31);
    link.send(4, 16384, 20);
    Link.until(() -> link.poll() == 1);

    assertThat(link.trySend(5, 8, 50)).as("eager while the last batch is undrained").isNull();
    link.receive(link.slot(60_000, 1024, 40));
    link.settle();
    assertThat(pushedBack.sizes[0]).isEqualTo(1024);
    link.assertCopied(1, 0, 1024);
    link.assertCopied(2, 60_000, 1024);
    link.assertCopied(3, 20_000, 16384);
    link.assertCopied(4, 40_000, 16384);
    assertThat(List.of(paths().eager(), paths().write(), paths().pushback()))
        .containsExactly(2L, 2L, 2L);
  }

  @Test
  void nothingGoesEagerlyInsideAPartlyUsedGroup() {
    postAndAnnounce(link.slot(0, 8, 1), link.slot(8, 8, 2));
    link.send(0, 8, 1);
    Link.until(() -> link.poll() == 1);

    assertThat(link.trySend(0, 8, 3)).isNull();
  }

  @Test
  void receiveNumbersWrapOnBothPathsWhileAMessageStaysPushedBack() {
    int rounds = 2200;
    for (int i = 0; i < rounds; i++) {
      assertThat(link.trySend(i, 16, 1)).isNotNull();
      link.receive(link.slot(0, 16, 1));
      link.settle();
      link.assertCopied(i, 0, 16);
    }
    link.trySend(77, 16, 2);
    for (int i = 0; i < rounds; i++) {
      postAndAnnounce(link.slot(0, 16, 1));
      link.send(i, 16, 1);
      Link.until(() -> link.poll() == 1);
      link.assertCopied(i, 0, 16);
    }
    link.receive(link.slot(0, 16, 2));
    link.settle();

    link.assertCopied(77, 0, 16);
    assertThat(paths()).isEqualTo(new PathCounters(rounds + 1, rounds, rounds, 0));
  }

  @Test
  void aSlotThatIsTooSmallIsAnErrorOnEitherPath() {
    Request eager = link.sender.send(new Slot(link.out, 0, 100, 1));
    Request small = link.receiver.receive(link.slot(0, 99, 1));
    link.receive(link.slot(0, 9000, 2));
    String error = "100 bytes with tag 1 does not fit its slot of 99";

    assertFails(
        INVALID_ARGUMENT, error, () -> Link.until(() -> link.poll() > 0 && eager.test(null)));
    assertFails(
        INVALID_ARGUMENT,
        error,
        () -> Link.until(() -> PathCounters.openReceives(link.sender) >= 0 && small.test(null)));
    assertFails(INVALID_ARGUMENT, "slot of 9000", () -> link.send(0, 9001, 2));
    assertThat(link.target.toBytes()[99]).isZero();
    link.send(0, 9000, 2);
    link.settle();
    link.assertCopied(0, 0, 9000);
  }

  @Test
  void whatWasSentArrivesAfterTheSenderClosedAndTheRestFails() {
    Request sent = link.receiver.receive(link.slot(0, 1 << 20, 1));
    Request never = link.receiver.receive(link.slot(0, 8, 1));
    Link.until(() -> !never.test(null) && PathCounters.openReceives(link.sender) == 2);
    link.sender.send(new Slot(link.out, 0, 1 << 20, 1));
    link.left.close();

    sent.await(null, Link.LIMIT);
    link.assertCopied(0, 0, 1 << 20);
    assertFails(REMOTE_ERROR, "sender closed", () -> never.await(null, Link.LIMIT));
  }

  @Test
  void anUnmatchedSendFailsWhenTheReceiverCloses() {
    Request send = link.sender.send(new Slot(link.out, 0, 8, 1));
    link.right.close();

    assertFails(REMOTE_ERROR, "receiver closed", () -> send.await(null, Link.LIMIT));
  }

  @Test
  void aClosedListenerRefusesAndAForeignHandleIsRecognized() {
    Listener closed = link.right.listen();
    Listener other = link.right.listen();
    closed.close();
    Connector connector = link.left.connect(closed.handle());

    assertFails(
        REMOTE_ERROR,
        "refused",
        () -> Link.until(() -> other.accept() != null || connector.poll() != null));
    assertFails(
        INVALID_ARGUMENT,
        "listener on libfabric " + provider,
        () -> link.left.connect(new byte[128]));
  }

  @Test
  void oneListenerAcceptsMoreCallersThanThereArePostedPackets() {
    Listener listener = link.right.listen();
    List<Connector> connectors =
        Stream.generate(() -> link.left.connect(listener.handle())).limit(100).toList();
    List<Receiver> accepted = new ArrayList<>();
    Link.until(
        () -> {
          Optional.ofNullable(listener.accept()).ifPresent(accepted::add);
          return connectors.stream().allMatch(connector -> connector.poll() != null)
              && accepted.size() == 100;
        });
    Sender last = connectors.get(99).poll();
    Request send = last.send(new Slot(last.register(link.source), 5, 8, 1));
    Request receive =
        accepted.get(99).receive(new Slot(accepted.get(99).register(link.target), 0, 8, 1));
    Link.until(() -> PathCounters.openReceives(last) >= 0 && receive.test(null));
    send.await(null, Link.LIMIT);

    link.assertCopied(5, 0, 8);
  }

  @Test
  void theHotPathAllocatesNothing() {
    Slot message = new Slot(link.out, 0, 64, 1);
    Slot[] slots = {link.slot(0, 64, 1)};
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long allocated = 0;
    for (int round = 0; round < 2; round++) {
      long before = threads.getCurrentThreadAllocatedBytes();
      for (int i = 0; i < 1100; i++) {
        exchange(message, slots, i % 2 == 0);
      }
      allocated = threads.getCurrentThreadAllocatedBytes() - before;
    }

    assertThat(allocated).as("bytes for 1100 messages").isLessThan(1100);
    assertThat(paths().write()).isEqualTo(1100);
  }

  private void exchange(Slot message, Slot[] slots, boolean eagerly) {
    Request send = eagerly ? link.sender.send(message) : null;
    Request receive = link.receiver.receive(slots);
    while (!eagerly && !receive.test(null) && PathCounters.openReceives(link.sender) == 0) {
      Thread.yield();
    }
    send = eagerly ? send : link.sender.send(message);
    while (send != null || receive != null) {
      send = send == null || send.test(null) ? null : send;
      receive = receive == null || receive.test(null) ? null : receive;
    }
  }

  private void postAndAnnounce(Slot... slots) {
    link.receive(slots);
    Link.until(() -> link.poll() > 0 && PathCounters.openReceives(link.sender) == 1);
  }

  private PathCounters paths() {
    return PathCounters.of(link.sender).orElseThrow();
  }
}
