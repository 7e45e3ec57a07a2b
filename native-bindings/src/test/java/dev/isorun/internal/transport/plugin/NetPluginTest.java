package dev.isorun.internal.transport.plugin;

import static dev.isorun.transport.TransportException.Status.NOT_FOUND;
import static dev.isorun.transport.TransportException.Status.NOT_SUPPORTED;
import static dev.isorun.transport.TransportException.Status.SYSTEM_ERROR;
import static dev.isorun.transport.testing.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isorun.internal.transport.device.NativeDevice;
import dev.isorun.internal.transport.fabric.PathCounters;
import dev.isorun.transport.Buffer;
import dev.isorun.transport.DataType;
import dev.isorun.transport.Device;
import dev.isorun.transport.NetTransport;
import dev.isorun.transport.NetTransport.Request;
import dev.isorun.transport.NetTransport.Slot;
import dev.isorun.transport.testing.Child;
import dev.isorun.transport.testing.Link;
import dev.isorun.transport.testing.StandIns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NetPluginTest {
  @ParameterizedTest
  @ValueSource(ints = {6, 7, 8, 9, 10, 11, 12})
  void readsEachVersionsProperties(int version) {
    try (NetPlugin plugin =
        new NetPlugin(
            StandIns.build("net_plugin", "ABI=" + version).toString(), NativeDevice.HOST)) {
      assertThat(plugin.version()).isEqualTo(version);
      assertThat(plugin.devices())
          .containsExactly(new NetPlugin.Properties("standin0", false, 1234, 8));
    }
  }

  @Test
  void prefersTheNewestVersionAndRespectsItsSlotLimit() {
    try (Link link = link("WITH_EMPTY_V8", "MAX_RECVS=1")) {
      assertThat(link.left.name()).isEqualTo("stand-in (ncclNet v11)");
      assertThat(link.left.maxRecvs()).isOne();
      assertThat(PathCounters.of(link.sender)).isEmpty();
      assertFails(
          NOT_SUPPORTED,
          "at most 1 slots",
          () -> link.receive(link.slot(0, 1, 0), link.slot(1, 1, 0)));
    }
  }

  @Test
  void anErrorCarriesThePluginsWarningWithItsArguments() {
    assertFails(
        SYSTEM_ERROR,
        "init failed: system error (2). Its last warning: no card on bus -3 after 8589934592 tries",
        () -> link("FAULT=FAILS_INIT"));
  }

  @Test
  void refusesLibrariesThatCannotWork() {
    assertFails(NOT_SUPPORTED, "has no isend function", () -> link("FAULT=LACKS_ISEND"));
    assertFails(
        NOT_FOUND,
        "none of ncclNetPlugin_v6 to ncclNetPlugin_v12",
        () -> NetTransport.plugin(StandIns.build("tuner_plugin", "ABI=4")));
    assertFails(
        NOT_FOUND,
        "/absent/libnccl-net.so: no such file",
        () -> NetTransport.plugin(Path.of("/absent/libnccl-net.so")));
    assertFails(
        NOT_FOUND,
        "no device 1",
        () ->
            PluginTransport.open(
                StandIns.build("net_plugin", "ABI=11").toString(), 1, NativeDevice.HOST));
  }

  @ParameterizedTest
  @CsvSource({
    "CORRUPTS_DATA, first wrong byte",
    "IGNORES_TAGS, first wrong byte",
    "REPORTS_CAPACITY, sizes"
  })
  void aPluginsFaultsReachTheCaller(String fault, String symptom) {
    try (Link link = link("FAULT=" + fault)) {
      Link.Tracked receive = link.receive(link.slot(0, 200, 1), link.slot(200, 200, 2));
      link.send(2, 100, 2);
      link.send(1, 100, 1);
      link.settle();

      assertThatThrownBy(
              () -> {
                link.assertCopied(1, 0, 100);
                assertThat(receive.sizes).as("sizes").startsWith(100, 100);
              })
          .hasMessageContaining(symptom);
    }
  }

  @Test
  void aLostPeerFailsEveryLaterTest() {
    try (Link link = link("ABI=11")) {
      Request receive = link.receiver.receive(link.slot(0, 1, 0));
      link.sender.close();

      assertFails(SYSTEM_ERROR, "test failed: remote error (6)", () -> receive.test(null));
      assertFails(SYSTEM_ERROR, "test failed: remote error (6)", () -> receive.test(null));
    }
  }

  @Test
  void gpuMemoryIsFlushedOrRefused() {
    Device gpu = NativeDevice.gpus(StandIns.platform(StandIns.build("vendor"))).get(0);
    try (Link link = link("GPU_MEMORY");
        Link hostOnly = link("ABI=11");
        Buffer buffer = gpu.allocate(DataType.UINT8, 100)) {
      Link.Tracked receive = link.receive(new Slot(link.receiver.register(buffer), 0, 100, 1));
      link.send(0, 90, 1);
      link.settle();

      assertThat(receive.sizes[0]).isEqualTo(90);
      assertThat(buffer.toBytes()).startsWith(Arrays.copyOf(link.pattern, 90));
      assertFails(NOT_SUPPORTED, "host memory only", () -> hostOnly.receiver.register(buffer));
    }
  }

  @Test
  void aPluginHasItsGpusContextOnEveryThreadAndItsLogFollowsNcclDebug(@TempDir Path directory)
      throws IOException {
    Files.createSymbolicLink(directory.resolve("libcudart.so"), StandIns.build("vendor"));
    String plugin = StandIns.build("net_plugin", "NEEDS_CONTEXT").toString();
    List<String> command = Child.java(ConnectsOnNewThreads.class.getName(), plugin);
    String path = directory.toString();

    Child withGpu =
        Child.run(
            Map.of(
                "ISORUN_PLATFORM", "nvidia",
                "LD_LIBRARY_PATH", path,
                "ISORUN_LOCAL_RANK", "1",
                "NCCL_DEBUG", "info"),
            command);
    Child without = Child.run(Map.of("ISORUN_PLATFORM", "cpu", "NCCL_DEBUG", ""), command);

    assertThat(withGpu.succeeded())
        .contains("NCCL INFO stand-in v11 starts", "NCCL INFO using GPU 1")
        .doesNotContain("GPU 0");
    assertThat(without.output())
        .contains("NCCL WARN invalid device context", "init failed")
        .doesNotContain("NCCL INFO");
  }

  static final class ConnectsOnNewThreads {
    public static void main(String[] args) {
      NetTransport net = NetTransport.plugin(Path.of(args[0]));
      NetTransport.Listener listener = onNewThread(net::listen);
      NetTransport.Connector connector = net.connect(listener.handle());
      Link.until(() -> onNewThread(connector::poll) != null);
      Link.until(() -> onNewThread(listener::accept) != null);
    }

    private static <T> T onNewThread(Supplier<T> call) {
      return CompletableFuture.supplyAsync(call, task -> new Thread(task).start()).join();
    }
  }

  @Test
  void aFormatIsFilledInOnlyAsFarAsIsSafe() {
    assertThat(PluginLog.format("%u%% at %p, %c", -1, 255, 'x'))
        .isEqualTo("4294967295% at 0xff, x");
    assertThat(PluginLog.format("%d then %f then %s", 1, 2, 3)).isEqualTo("1 then %f then %s");
    assertThat(PluginLog.format("%.*s", 1, 2)).isEqualTo("%.*s");
    assertThat(PluginLog.format("%d %s", 1)).isEqualTo("1 %s");
  }

  private static Link link(String... macros) {
    Path plugin = StandIns.build("net_plugin", macros);
    return new Link(() -> NetTransport.plugin(plugin));
  }
}
