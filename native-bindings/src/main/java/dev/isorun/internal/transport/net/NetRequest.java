package dev.isorun.internal.transport.net;

import static dev.isorun.transport.TransportException.Status.INVALID_ARGUMENT;
import static dev.isorun.transport.TransportException.Status.INVALID_USAGE;

import dev.isorun.transport.NetTransport.Request;
import dev.isorun.transport.NetTransport.Slot;
import dev.isorun.transport.TransportException;
import dev.isorun.transport.TransportException.Status;
import org.jspecify.annotations.Nullable;

/** A reusable request, which holds its slots' regions until native code is done with them. */
public abstract class NetRequest implements Request {
  private final Connection<?> connection;
  private final Slot[] slots = new Slot[BaseTransport.MAX_SLOTS];
  private final int[] sizes = new int[BaseTransport.MAX_SLOTS];
  private int count;
  private boolean active;
  private boolean finished;
  private @Nullable TransportException failure;

  protected NetRequest(Connection<?> connection) {
    this.connection = connection;
  }

  /** Lets the native library work, which may {@link #finish} this request. */
  protected abstract void poll();

  /** Returns this to its connection's spares. */
  protected abstract void recycle();

  final void start() {
    count = 0;
    active = true;
    finished = false;
    failure = null;
  }

  public final void hold(Slot slot) {
    NetRegion.of(slot).retain();
    slots[count++] = slot;
  }

  public final int count() {
    return count;
  }

  public final Slot slot(int index) {
    return slots[index];
  }

  public final void setSize(int index, int size) {
    sizes[index] = size;
  }

  /** Notes the error that a test will throw once the request has finished. The first one stays. */
  public final void setFailure(Status status, String message) {
    if (failure == null) {
      failure = new TransportException(status, message);
    }
  }

  /** Says that native code will not touch the slots again. */
  public final void finish() {
    if (!finished) {
      finished = true;
      for (int i = 0; i < count; i++) {
        NetRegion.of(slots[i]).release();
      }
    }
  }

  @Override
  public final boolean test(int @Nullable [] out) {
    synchronized (connection.transport) {
      connection.requireOpen();
      if (!active) {
        throw new TransportException(INVALID_USAGE, "the request has completed already");
      }
      if (out != null && out.length < count) {
        throw new TransportException(
            INVALID_ARGUMENT,
            "the request has " + count + " sizes, but there is room for " + out.length);
      }
      if (!finished) {
        poll();
      }
      if (!finished) {
        connection.requireHealthy();
        return false;
      }
      active = false;
      recycle();
      if (failure != null) {
        throw failure;
      }
      if (out != null) {
        System.arraycopy(sizes, 0, out, 0, count);
      }
      return true;
    }
  }
}
