package dev.isorun.transport.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.Pointer;
import dev.isorun.internal.transport.ffi.Idle;
import dev.isorun.transport.Buffer;
import dev.isorun.transport.DataType;
import dev.isorun.transport.Device;
import dev.isorun.transport.NetTransport;
import dev.isorun.transport.NetTransport.Connector;
import dev.isorun.transport.NetTransport.Listener;
import dev.isorun.transport.NetTransport.Receiver;
import dev.isorun.transport.NetTransport.Region;
import dev.isorun.transport.NetTransport.Request;
import dev.isorun.transport.NetTransport.Sender;
import dev.isorun.transport.NetTransport.Slot;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Both ends of one connection, driven by one thread, each with a registered buffer. */
public final class Link implements AutoCloseable {
  public static final int CAPACITY = 4 << 20;
  public static final Duration LIMIT = Duration.ofSeconds(30);

  /** A request, and what it reported. */
  public static final class Tracked {
    public final int[] sizes = new int[8];
    public boolean done;
    private final Request request;

    Tracked(Request request) {
      this.request = request;
    }
  }

  public final NetTransport left;
  public final NetTransport right;
  public final Buffer source = Device.host().allocate(DataType.UINT8, CAPACITY);
  public final Buffer target = Device.host().allocate(DataType.UINT8, CAPACITY);
  public final byte[] pattern = new byte[CAPACITY];
  public final Sender sender;
  public final Receiver receiver;
  public final Region out;
  public final Region in;
  private final List<Tracked> pending = new ArrayList<>();

  public Link(Supplier<NetTransport> transports) {
    left = transports.get();
    right = transports.get();
    try (Listener listener = right.listen()) {
      Connector connector = left.connect(listener.handle());
      AtomicReference<Receiver> accepted = new AtomicReference<>();
      until(
          () ->
              connector.poll() != null
                  & accepted.updateAndGet(known -> known == null ? listener.accept() : known)
                      != null);
      sender = connector.poll();
      receiver = accepted.get();
    }
    new Random(1).nextBytes(pattern);
    source.write(pattern);
    out = sender.register(source);
    in = receiver.register(target);
  }

  /** Opens transports by kind: a libfabric provider, or a stand-in plugin's macro. */
  public static Link over(String kind) {
    if (kind.contains("=")) {
      Path plugin = StandIns.build("net_plugin", kind);
      return new Link(() -> NetTransport.plugin(plugin));
    }
    Needs.libfabric();
    return new Link(() -> NetTransport.libfabric(kind));
  }

  public static void until(BooleanSupplier condition) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      Idle.pause(start, LIMIT, "the test's condition");
    }
  }

  /** Null if refused. */
  public Tracked trySend(int offset, int size, int tag) {
    return track(sender.send(new Slot(out, offset, size, tag)));
  }

  public Tracked send(int offset, int size, int tag) {
    return retry(() -> trySend(offset, size, tag));
  }

  public Tracked receive(Slot... slots) {
    return retry(() -> track(receiver.receive(slots)));
  }

  public Slot slot(int offset, int size, int tag) {
    return new Slot(in, offset, size, tag);
  }

  /** Tests every pending request once, and returns how many are left. */
  public int poll() {
    pending.removeIf(tracked -> tracked.done = tracked.request.test(tracked.sizes));
    return pending.size();
  }

  public void settle() {
    until(() -> poll() == 0);
  }

  public void assertCopied(int from, int to, int size) {
    byte[] landed = new Pointer(target.address()).getByteArray(to, size);
    assertThat(Arrays.mismatch(pattern, from, from + size, landed, 0, size))
        .as("first wrong byte of the message from %d", from)
        .isEqualTo(-1);
  }

  private Tracked retry(Supplier<Tracked> attempt) {
    AtomicReference<Tracked> result = new AtomicReference<>();
    until(
        () -> {
          result.set(attempt.get());
          if (result.get() == null) {
            poll();
          }
          return result.get() != null;
        });
    return result.get();
  }

  private Tracked track(Request request) {
    if (request == null) {
      return null;
    }
    pending.add(new Tracked(request));
    return pending.get(pending.size() - 1);
  }

  @Override
  public void close() {
    left.close();
    right.close();
    source.close();
    target.close();
  }
}
