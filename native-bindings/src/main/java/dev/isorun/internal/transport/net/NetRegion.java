package dev.isorun.internal.transport.net;

import dev.isorun.internal.transport.device.NativeBuffer;
import dev.isorun.transport.NetTransport.Region;
import dev.isorun.transport.NetTransport.Slot;

/** A registered buffer. It stays registered, and allocated, while any request uses it. */
public final class NetRegion implements Region {
  final Connection<?> owner;
  final NativeBuffer buffer;
  private final long address;
  private final Registration registration;
  private int holders = 1;
  boolean closed;

  NetRegion(Connection<?> owner, NativeBuffer buffer, long address, Registration registration) {
    this.owner = owner;
    this.buffer = buffer;
    this.address = address;
    this.registration = registration;
  }

  /** The region of a slot that has been checked. */
  public static NetRegion of(Slot slot) {
    return (NetRegion) slot.region();
  }

  public long address() {
    return address;
  }

  public Registration registration() {
    return registration;
  }

  public boolean isOnHost() {
    return buffer.device().isHost();
  }

  void retain() {
    holders++;
  }

  void release() {
    if (--holders == 0) {
      owner.unregister(this, true);
    }
  }

  @Override
  public void close() {
    synchronized (owner.transport) {
      if (!closed) {
        closed = true;
        release();
      }
    }
  }
}
