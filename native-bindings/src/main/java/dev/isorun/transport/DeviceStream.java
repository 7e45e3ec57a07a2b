package dev.isorun.transport;

/** A device's queue of work. On the host, work is done when its call returns. */
public interface DeviceStream extends AutoCloseable {
  /**
   * Waits for everything queued so far.
   *
   * @throws TransportException also if a communicator fails meanwhile, as when a peer has died
   */
  void synchronize();

  @Override
  void close();
}
