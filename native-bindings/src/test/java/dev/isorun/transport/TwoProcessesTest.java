package dev.isorun.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.isorun.transport.NetTransport.Listener;
import dev.isorun.transport.NetTransport.Receiver;
import dev.isorun.transport.NetTransport.Region;
import dev.isorun.transport.NetTransport.Sender;
import dev.isorun.transport.NetTransport.Slot;
import dev.isorun.transport.testing.Child;
import dev.isorun.transport.testing.JvmSignals;
import dev.isorun.transport.testing.Link;
import dev.isorun.transport.testing.Needs;
import dev.isorun.transport.testing.StandIns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Transports between two JVMs, which also take the signals that libfabric would steal. */
class TwoProcessesTest {
  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"tcp", "shm"})
  void libfabric(String provider) throws Exception {
    Needs.libfabric();
    exchange(Map.of("FI_PROVIDER", provider, "ISORUN_NET_PLUGIN", ""), "libfabric " + provider);
  }

  @Test
  void standInPlugin() throws Exception {
    exchange(
        Map.of("ISORUN_NET_PLUGIN", StandIns.build("net_plugin", "ABI=11").toString()),
        "stand-in (ncclNet v11)");
  }

  @Test
  void vendorPlugin() throws Exception {
    assumeTrue(System.getenv("ISORUN_NET_PLUGIN") != null, "needs ISORUN_NET_PLUGIN");
    exchange(Map.of(), "(ncclNet v");
  }

  private void exchange(Map<String, String> environment, String name) throws Exception {
    String handle = directory.resolve("handle").toString();
    Future<Child> receiver =
        CompletableFuture.supplyAsync(
            () -> Child.run(environment, Child.java(Peer.class.getName(), "receive", handle)));
    Child sender = Child.run(environment, Child.java(Peer.class.getName(), "send", handle));

    assertThat(receiver.get().succeeded()).contains(name, "moved 60 messages");
    assertThat(sender.succeeded()).contains(name, "moved 60 messages");
  }

  static final class Peer {
    private static final int[] SIZES = {0, 1, 1024, 8184, 8185, 1 << 20};

    public static void main(String[] args) throws IOException {
      Path handle = Path.of(args[1]);
      try (NetTransport net = NetTransport.open();
          Buffer buffer = Device.host().allocate(DataType.UINT8, 1 << 20)) {
        JvmSignals.raise();
        int moved =
            args[0].equals("send") ? send(net, handle, buffer) : receive(net, handle, buffer);
        JvmSignals.raise();
        System.out.println(net.name() + " moved " + moved + " messages");
      }
    }

    private static int send(NetTransport net, Path handle, Buffer buffer) throws IOException {
      Link.until(() -> Files.exists(handle));
      Sender sender = retry(net.connect(Files.readAllBytes(handle))::poll);
      Region region = sender.register(buffer);
      int i = 0;
      for (; i < 60; i++) {
        buffer.write(message(i));
        Slot slot = new Slot(region, 0, SIZES[i % SIZES.length], 1);
        retry(() -> sender.send(slot)).await(null, Link.LIMIT);
      }
      return i;
    }

    private static int receive(NetTransport net, Path handle, Buffer buffer) throws IOException {
      Listener listener = net.listen();
      Files.move(Files.write(Path.of(handle + ".new"), listener.handle()), handle);
      Receiver receiver = retry(listener::accept);
      Slot slot = new Slot(receiver.register(buffer), 0, 1 << 20, 1);
      int[] size = new int[1];
      int i = 0;
      for (; i < 60; i++) {
        retry(() -> receiver.receive(slot)).await(size, Link.LIMIT);
        assertThat(Arrays.mismatch(Arrays.copyOf(buffer.toBytes(), size[0]), message(i)))
            .isEqualTo(-1);
      }
      return i;
    }

    private static byte[] message(int index) {
      byte[] bytes = new byte[SIZES[index % SIZES.length]];
      new Random(index).nextBytes(bytes);
      return bytes;
    }

    private static <T> T retry(Supplier<T> attempt) {
      AtomicReference<T> result = new AtomicReference<>();
      Link.until(() -> result.updateAndGet(none -> attempt.get()) != null);
      return result.get();
    }
  }
}
