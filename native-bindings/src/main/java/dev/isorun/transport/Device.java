package dev.isorun.transport;

import dev.isorun.internal.transport.device.NativeDevice;
import java.util.List;

/** The host or one GPU: where buffers live and streams run. Any thread may use it. */
public interface Device {
  static Device host() {
    return NativeDevice.HOST;
  }

  /** The GPUs of the {@linkplain Platform#current current platform}; none on the CPU platform. */
  static List<Device> gpus() {
    return List.copyOf(NativeDevice.gpus(Platform.current()));
  }

  Buffer allocate(DataType type, long count);

  DeviceStream newStream();
}
