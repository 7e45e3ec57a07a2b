package dev.isorun.transport;

/** A device's queue of work. On the host, work is done when its call returns. */
public interface DeviceStream extends AutoCloseable {
  /** Waits for everything queued so far. */
  void synchronize();

  @Override
  void close();
}
