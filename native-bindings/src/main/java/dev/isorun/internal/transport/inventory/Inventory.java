package dev.isorun.internal.transport.inventory;

import dev.isorun.internal.transport.collective.MpiFlavor;
import dev.isorun.internal.transport.collective.MpiLibrary;
import dev.isorun.internal.transport.collective.NcclLibrary;
import dev.isorun.internal.transport.device.GpuLibrary;
import dev.isorun.internal.transport.device.NativeDevice;
import dev.isorun.internal.transport.device.PlatformRegistry;
import dev.isorun.internal.transport.fabric.Libfabric;
import dev.isorun.internal.transport.ffi.Environment;
import dev.isorun.internal.transport.plugin.NetPlugin;
import dev.isorun.transport.Platform;
import dev.isorun.transport.TransportException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Looks for every library that the bindings can use. It loads them, so run it in a process that can
 * be spared. It starts neither MPI nor a communicator.
 */
public final class Inventory {
  /** The result of looking for one thing. */
  public sealed interface Entry {
    String name();
  }

  /**
   * @param version empty if the library does not tell
   * @param details its providers or devices
   */
  public record Found(String name, String version, String file, List<String> details)
      implements Entry {}

  /**
   * @param reason what was looked for where, and the fix; may span lines
   */
  public record Missing(String name, String reason) implements Entry {}

  private Inventory() {}

  /** Hands over each entry before it loads the next library. */
  static void collect(Consumer<Entry> entries) {
    entries.accept(look("libfabric", Inventory::libfabric));
    for (MpiFlavor flavor : MpiFlavor.values()) {
      entries.accept(
          look(
              flavor.label(),
              name -> {
                MpiLibrary library = new MpiLibrary(flavor);
                return new Found(name, library.version(), library.file(), List.of());
              }));
    }
    String plugin = Environment.get("ISORUN_NET_PLUGIN");
    entries.accept(
        plugin == null
            ? new Missing("net plugin", "ISORUN_NET_PLUGIN is not set")
            : look("net plugin", name -> netPlugin(name, plugin)));
    Entry platform = look("platform", Inventory::platform);
    entries.accept(platform);
    if (platform instanceof Found) {
      entries.accept(look("device runtime", Inventory::deviceRuntime));
    }
    if (platform instanceof Found && Platform.current().runtime() != null) {
      entries.accept(
          look(
              "collective library",
              name -> {
                NcclLibrary library = NcclLibrary.of(Platform.current());
                return new Found(
                    name, library.name() + " " + library.version(), library.file(), List.of());
              }));
    }
  }

  private static Entry look(String name, Function<String, Entry> probe) {
    try {
      return probe.apply(name);
    } catch (TransportException e) {
      return new Missing(name, String.valueOf(e.getMessage()));
    }
  }

  private static Entry libfabric(String name) {
    Libfabric library = new Libfabric();
    List<String> providers =
        library.providers().entrySet().stream()
            .map(provider -> provider.getKey() + ": " + String.join(", ", provider.getValue()))
            .toList();
    return new Found(name, library.version(), library.file(), providers);
  }

  private static Entry netPlugin(String name, String library) {
    try (NetPlugin plugin = new NetPlugin(library, NativeDevice.ofThisRank())) {
      List<String> devices =
          plugin.devices().stream()
              .map(
                  device ->
                      "%s: %d Mb/s, %d slots per receive, %s memory"
                          .formatted(
                              device.name(),
                              device.speedMbps(),
                              device.maxRecvs(),
                              device.takesGpuMemory() ? "host and GPU" : "host"))
              .toList();
      return new Found(
          name, plugin.name() + " (ncclNet v" + plugin.version() + ")", plugin.file(), devices);
    }
  }

  private static Entry platform(String name) {
    PlatformRegistry registry = PlatformRegistry.global();
    List<String> candidates =
        registry.all().stream()
            .map(
                platform ->
                    platform.name()
                        + (registry.isPresent(platform) ? ": detected" : ": not detected"))
            .toList();
    return new Found(name, registry.current().name(), "", candidates);
  }

  private static Entry deviceRuntime(String name) {
    Platform platform = Platform.current();
    Platform.Library runtime = platform.runtime();
    if (runtime == null) {
      return new Missing(
          name,
          "the platform is "
              + platform.name()
              + ", which has no GPUs. ISORUN_PLATFORM names another.");
    }
    GpuLibrary library = new GpuLibrary(platform, runtime);
    List<String> devices;
    try {
      devices = NativeDevice.gpus(platform).stream().map(NativeDevice::toString).toList();
    } catch (TransportException e) {
      devices = List.of("no devices: " + e.getMessage());
    }
    return new Found(name, library.version(), library.file(), devices);
  }
}
