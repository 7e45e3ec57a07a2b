package dev.isorun.internal.transport.device;

import static dev.isorun.transport.TransportException.Status.INVALID_ARGUMENT;
import static dev.isorun.transport.TransportException.Status.INVALID_USAGE;

import dev.isorun.transport.DeviceStream;
import dev.isorun.transport.TransportException;
import org.jspecify.annotations.Nullable;

/** A stream of a device's runtime. */
public final class NativeStream implements DeviceStream {
  private final NativeDevice device;
  private final long handle;
  private volatile boolean closed;

  NativeStream(NativeDevice device) {
    this.device = device;
    this.handle = device.runtime.createStream();
  }

  /** Checks that a caller's stream is ours, and open. */
  public static NativeStream of(@Nullable DeviceStream stream) {
    if (!(stream instanceof NativeStream ours)) {
      throw new TransportException(
          INVALID_ARGUMENT, "the stream must come from Device.newStream(), but is " + stream);
    }
    ours.handle();
    return ours;
  }

  public NativeDevice device() {
    return device;
  }

  public long handle() {
    if (closed) {
      throw new TransportException(INVALID_USAGE, "the stream is closed");
    }
    return handle;
  }

  @Override
  public void synchronize() {
    device.runtime.synchronize(handle());
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      device.runtime.destroyStream(handle);
    }
  }
}
