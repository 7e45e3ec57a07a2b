package dev.isorun.internal.transport.device;

import static dev.isorun.transport.TransportException.Status.INVALID_ARGUMENT;
import static dev.isorun.transport.TransportException.Status.INVALID_USAGE;
import static dev.isorun.transport.testing.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isorun.transport.Platform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlatformRegistryTest {
  @TempDir Path root;
  private final Map<String, String> environment = new HashMap<>();

  @ParameterizedTest
  @CsvSource({
    "dev/null, cpu",
    "dev/nvidiactl, cpu",
    "dev/nvidia3, nvidia",
    "dev/kfd, amd",
    "dev/kfd opt/dtk/lib, hygon",
    "dev/iluvatar0, iluvatar",
    "sys/bus/pci/devices/0/vendor, metax",
    "dev/mtgpu.0, moore-threads",
    "dev/cambricon_dev0, cambricon"
  })
  void detectsEachVendorByItsFiles(String files, String expected) throws IOException {
    for (String file : files.split(" ")) {
      Files.createDirectories(root.resolve(file).getParent());
      Files.writeString(root.resolve(file), "0x9999\n");
    }

    assertThat(registry().current().name()).isEqualTo(expected);
  }

  @Test
  void theHighestPresentWinsOnceAndATieKeepsTheEarlier() {
    AtomicInteger detections = new AtomicInteger();
    PlatformRegistry registry = registry();
    registry.register(platform("absent", 99, () -> false));
    registry.register(platform("first", 10, () -> detections.incrementAndGet() > 0));
    registry.register(platform("second", 10, () -> true));
    assertFails(
        INVALID_ARGUMENT,
        "named 'first' already",
        () -> registry.register(platform("first", 1, () -> true)));

    assertThat(registry.current().name()).isEqualTo("first");
    assertThat(registry.isPresent(registry.current())).isTrue();
    assertThat(detections).hasValue(1);
    assertFails(
        INVALID_USAGE, "chosen already", () -> registry.register(platform("late", 50, () -> true)));
  }

  @Test
  void theOverrideBeatsPriorityAndDetection() {
    environment.put("ISORUN_PLATFORM", "metax");
    environment.put("MACA_PATH", root + "/mine");
    PlatformRegistry registry = registry();
    registry.register(platform("better", 10, () -> true));

    assertThatThrownBy(() -> NativeDevice.gpus(registry.current()))
        .hasMessageContainingAll(
            "the metax device runtime",
            root + "/mine/lib/libmcruntime.so: no such file",
            root + "/opt/maca/lib64/libmcruntime.so",
            "LD_LIBRARY_PATH and the system's directories): cannot open shared object file",
            "ISORUN_LIBRARY_PATH");
  }

  @Test
  void anUnknownOverrideListsTheKnownNames() {
    environment.put("ISORUN_PLATFORM", "NVIDIA");

    assertFails(INVALID_ARGUMENT, "no platform 'NVIDIA' (known: cpu, nvidia,", registry()::current);
  }

  private PlatformRegistry registry() {
    return new PlatformRegistry(environment::get, root);
  }

  private static Platform platform(String name, int priority, BooleanSupplier present) {
    return new Platform(name, priority, present, List.of(), null, null);
  }
}
