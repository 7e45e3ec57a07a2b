package dev.isorun.internal.transport.net;

import static dev.isorun.transport.TransportException.Status.INVALID_ARGUMENT;
import static dev.isorun.transport.TransportException.Status.INVALID_USAGE;
import static dev.isorun.transport.TransportException.Status.NOT_SUPPORTED;

import dev.isorun.internal.transport.device.NativeBuffer;
import dev.isorun.internal.transport.ffi.Cleanup;
import dev.isorun.transport.Buffer;
import dev.isorun.transport.NetTransport.Region;
import dev.isorun.transport.NetTransport.Slot;
import dev.isorun.transport.TransportException;
import dev.isorun.transport.TransportException.Status;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One end of a connection: its regions, its requests, and the checks before a native call. */
public abstract class Connection<R extends NetRequest> implements BaseTransport.Part {
  private static final int MAX_SENDS = 1024;
  private static final int MAX_RECEIVES = 128;

  protected final BaseTransport transport;
  private final List<NetRegion> regions = new ArrayList<>();
  private final ArrayDeque<R> spares = new ArrayDeque<>();
  private int outstanding;
  private boolean closed;
  private @Nullable TransportException failure;

  protected Connection(BaseTransport transport) {
    this.transport = transport;
  }

  protected abstract Registration registerNative(NativeBuffer buffer);

  protected abstract void unregisterNative(Registration registration);

  protected abstract R newRequest();

  /** Called once, after the regions that no request uses were given up. */
  protected abstract void disconnect();

  public final Region register(Buffer buffer) {
    synchronized (transport) {
      requireOpen();
      NativeBuffer ours = NativeBuffer.of(buffer);
      long address = ours.retain();
      try {
        NetRegion region = new NetRegion(this, ours, address, registerNative(ours));
        regions.add(region);
        return region;
      } catch (TransportException e) {
        ours.release();
        throw e;
      }
    }
  }

  final void unregister(NetRegion region, boolean freeMemory) {
    if (regions.remove(region)) {
      unregisterNative(region.registration());
      if (freeMemory) {
        region.buffer.release();
      }
    }
  }

  /**
   * Gives up the regions of requests that will never finish.
   *
   * @param freeMemory false if native code may still touch them: a leak is better than a crash
   */
  public final void abandonRegions(boolean freeMemory) {
    Cleanup.all(regions, region -> unregister(region, freeMemory));
  }

  protected final void checkSend(Slot message) {
    checkRoom(MAX_SENDS, "sends");
    check(message);
  }

  protected final void checkReceive(Slot[] slots) {
    checkRoom(MAX_RECEIVES, "receives");
    if (slots == null || slots.length == 0 || slots.length > BaseTransport.MAX_SLOTS) {
      throw new TransportException(
          INVALID_ARGUMENT,
          "a receive needs 1 to 8 slots, not " + (slots == null ? 0 : slots.length));
    }
    if (slots.length > transport.maxRecvs()) {
      throw new TransportException(
          NOT_SUPPORTED,
          "%s takes at most %d slots in a receive, not %d"
              .formatted(transport.name(), transport.maxRecvs(), slots.length));
    }
    for (Slot slot : slots) {
      check(slot);
    }
  }

  private void checkRoom(int limit, String what) {
    requireOpen();
    requireHealthy();
    if (outstanding >= limit) {
      throw new TransportException(
          INVALID_USAGE,
          "%d %s are outstanding, which is the limit. Test some to completion first."
              .formatted(limit, what));
    }
  }

  private void check(Slot slot) {
    if (slot == null || !(slot.region() instanceof NetRegion region) || region.owner != this) {
      throw new TransportException(
          INVALID_ARGUMENT, "the slot's region was not registered with this end of the connection");
    }
    if (region.closed) {
      throw new TransportException(INVALID_USAGE, "the slot's region is closed");
    }
    if (slot.offset() < 0
        || slot.size() < 0
        || slot.offset() > region.buffer.size() - slot.size()) {
      throw new TransportException(
          INVALID_ARGUMENT,
          "%d bytes at offset %d do not fit a region of %d"
              .formatted(slot.size(), slot.offset(), region.buffer.size()));
    }
  }

  /** The longest-unused spare, so that a stale reference stays recognizable for longest. */
  protected final R startRequest() {
    R request = spares.poll();
    if (request == null) {
      request = newRequest();
    }
    outstanding++;
    request.start();
    return request;
  }

  protected final void recycleRequest(R request) {
    outstanding--;
    spares.add(request);
  }

  /** Makes every unfinished request, and every new one, fail. */
  public final void fail(Status status, String message) {
    if (failure == null) {
      failure = new TransportException(status, message);
    }
  }

  public final void requireHealthy() {
    if (failure != null) {
      throw new TransportException(failure.status(), String.valueOf(failure.getMessage()));
    }
  }

  protected final boolean isClosed() {
    return closed;
  }

  protected final boolean hasRegions() {
    return !regions.isEmpty();
  }

  final void requireOpen() {
    if (closed) {
      throw new TransportException(INVALID_USAGE, "the connection is closed");
    }
  }

  @Override
  public final void close() {
    synchronized (transport) {
      if (!closed) {
        closed = true;
        transport.remove(this);
        Cleanup.inOrder(() -> Cleanup.all(regions, NetRegion::close), this::disconnect);
      }
    }
  }
}
