package dev.isorun.internal.transport.device;

import static dev.isorun.transport.TransportException.Status.INVALID_ARGUMENT;
import static dev.isorun.transport.TransportException.Status.INVALID_USAGE;

import dev.isorun.internal.transport.ffi.Idle;
import dev.isorun.transport.DeviceStream;
import dev.isorun.transport.TransportException;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import org.jspecify.annotations.Nullable;

/** A stream of a device's runtime. */
public final class NativeStream implements DeviceStream {
  private final NativeDevice device;
  private final long handle;
  private final Set<Runnable> healthChecks = new CopyOnWriteArraySet<>();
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

  /** Has {@link #synchronize} run a check that throws if queued work can no longer finish. */
  public void watch(Runnable healthCheck) {
    healthChecks.add(healthCheck);
  }

  @Override
  public void synchronize() {
    // The runtime's own wait would never return from a collective whose peer has died.
    long start = System.nanoTime();
    while (!healthChecks.isEmpty() && device.runtime.isBusy(handle())) {
      healthChecks.forEach(Runnable::run);
      Idle.pause(start, Idle.NO_LIMIT, "the stream");
    }
    device.runtime.synchronize(handle());
    healthChecks.forEach(Runnable::run);
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      device.runtime.destroyStream(handle);
    }
  }
}
