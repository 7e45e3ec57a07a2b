package dev.isorun.internal.transport.device;

import static dev.isorun.transport.TransportException.Status.INVALID_ARGUMENT;

import dev.isorun.transport.DataType;
import dev.isorun.transport.Device;
import dev.isorun.transport.Platform;
import dev.isorun.transport.TransportException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A device. There is one object for each, so devices compare by identity. */
public final class NativeDevice implements Device {
  public static final NativeDevice HOST =
      new NativeDevice(BuiltInPlatforms.CPU, new HostRuntime(), "the host");

  private static final Map<Platform, List<NativeDevice>> GPUS = new ConcurrentHashMap<>();

  final DeviceRuntime runtime;
  private final Platform platform;
  private final String name;

  private NativeDevice(Platform platform, DeviceRuntime runtime, String name) {
    this.platform = platform;
    this.runtime = runtime;
    this.name = name;
  }

  public static List<NativeDevice> gpus(Platform platform) {
    Platform.Library runtime = platform.runtime();
    if (runtime == null) {
      return List.of();
    }
    return GPUS.computeIfAbsent(
        platform,
        key -> {
          GpuLibrary library = new GpuLibrary(platform, runtime);
          return IntStream.range(0, library.deviceCount())
              .mapToObj(
                  i -> new NativeDevice(platform, library.device(i), platform.name() + " GPU " + i))
              .toList();
        });
  }

  /**
   * The GPU of this process: that of its local rank among the visible ones. The host if there is
   * none, or if the runtime does not work, since a caller may get by without it.
   */
  public static NativeDevice ofThisRank() {
    Platform platform = Platform.current();
    try {
      List<NativeDevice> gpus = gpus(platform);
      int localRank =
          Stream.of(
                  "ISORUN_LOCAL_RANK",
                  "OMPI_COMM_WORLD_LOCAL_RANK",
                  "MPI_LOCALRANKID",
                  "SLURM_LOCALID")
              .map(name -> System.getenv().getOrDefault(name, ""))
              .filter(value -> value.matches("\\d{1,9}"))
              .mapToInt(Integer::parseInt)
              .findFirst()
              .orElse(0);
      return gpus.isEmpty() ? HOST : gpus.get(localRank % gpus.size());
    } catch (TransportException e) {
      System.getLogger("dev.isorun.transport")
          .log(System.Logger.Level.WARNING, "going on without a GPU: " + e.getMessage());
      return HOST;
    }
  }

  public static NativeDevice of(Device device) {
    if (device instanceof NativeDevice ours) {
      return ours;
    }
    throw new TransportException(
        INVALID_ARGUMENT,
        "the device must come from Device.host() or Device.gpus(), but is " + device);
  }

  public Platform platform() {
    return platform;
  }

  public boolean isHost() {
    return this == HOST;
  }

  /** Makes this the calling thread's device. */
  public void select() {
    runtime.select();
  }

  /** Makes this the calling thread's device, with a current context. */
  public void activate() {
    runtime.activate();
  }

  @Override
  public NativeBuffer allocate(DataType type, long count) {
    if (type == null || count < 0 || count > Long.MAX_VALUE / type.bytes()) {
      throw new TransportException(
          INVALID_ARGUMENT, "cannot allocate " + count + " elements of type " + type);
    }
    return new NativeBuffer(this, type, count);
  }

  @Override
  public NativeStream newStream() {
    return new NativeStream(this);
  }

  @Override
  public String toString() {
    return name;
  }
}
