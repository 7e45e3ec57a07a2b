package dev.isorun.internal.transport.net;

import static dev.isorun.transport.TransportException.Status.INVALID_ARGUMENT;
import static dev.isorun.transport.TransportException.Status.INVALID_USAGE;

import dev.isorun.internal.transport.ffi.CValue;
import dev.isorun.internal.transport.ffi.Cleanup;
import dev.isorun.transport.NetTransport;
import dev.isorun.transport.NetTransport.Connector;
import dev.isorun.transport.NetTransport.Listener;
import dev.isorun.transport.TransportException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A transport's open parts. Its monitor guards them and everything they own. */
public abstract class BaseTransport implements NetTransport {
  @CValue("NCCL_NET_HANDLE_MAXSIZE")
  public static final int HANDLE_BYTES = 128;

  public static final int MAX_SLOTS = 8;

  /** A listener or a connection. */
  public interface Part {
    void close();
  }

  private final List<Part> parts = new ArrayList<>();
  private boolean closed;

  public final <T extends Part> T add(T part) {
    parts.add(part);
    return part;
  }

  /** Returns whether it was still open. */
  public final boolean remove(Part part) {
    return parts.remove(part);
  }

  public final void requireOpen() {
    if (closed) {
      throw new TransportException(INVALID_USAGE, "the transport is closed");
    }
  }

  @Override
  public final synchronized Listener listen() {
    requireOpen();
    return openListener();
  }

  @Override
  public final synchronized Connector connect(byte[] handle) {
    requireOpen();
    if (handle == null || handle.length != HANDLE_BYTES) {
      throw new TransportException(
          INVALID_ARGUMENT, "the handle must be the 128 bytes from Listener.handle()");
    }
    return openConnector(handle);
  }

  @Override
  public final void close() {
    boolean first = false;
    try {
      synchronized (this) {
        first = !closed;
        closed = true;
        List<Part> newestFirst = new ArrayList<>(parts);
        Collections.reverse(newestFirst);
        Cleanup.all(newestFirst, Part::close);
      }
    } finally {
      if (first) {
        shutDown();
      }
    }
  }

  protected abstract Listener openListener();

  protected abstract Connector openConnector(byte[] handle);

  /** Called once, without the monitor, after all parts were closed. */
  protected abstract void shutDown();
}
