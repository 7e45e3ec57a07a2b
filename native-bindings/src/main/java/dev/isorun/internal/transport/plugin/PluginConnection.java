package dev.isorun.internal.transport.plugin;

import static dev.isorun.transport.TransportException.Status.NOT_SUPPORTED;

import dev.isorun.internal.transport.device.NativeBuffer;
import dev.isorun.internal.transport.ffi.Cleanup;
import dev.isorun.internal.transport.net.Connection;
import dev.isorun.internal.transport.net.NetRegion;
import dev.isorun.internal.transport.net.NetRequest;
import dev.isorun.internal.transport.net.Registration;
import dev.isorun.transport.NetTransport.Receiver;
import dev.isorun.transport.NetTransport.Request;
import dev.isorun.transport.NetTransport.Sender;
import dev.isorun.transport.NetTransport.Slot;
import dev.isorun.transport.TransportException;
import org.jspecify.annotations.Nullable;

/** One of a plugin's send or receive communicators. */
abstract class PluginConnection extends Connection<PluginConnection.Pending> {
  final NetPlugin plugin;
  final long handle;
  final SlotArrays arrays = new SlotArrays();
  private final boolean takesGpuMemory;
  private final NetFunction closer;

  private PluginConnection(PluginTransport transport, long handle, NetFunction closer) {
    super(transport);
    this.plugin = transport.plugin();
    this.takesGpuMemory = transport.properties().takesGpuMemory();
    this.handle = handle;
    this.closer = closer;
  }

  static final class Sending extends PluginConnection implements Sender {
    Sending(PluginTransport transport, long handle) {
      super(transport, handle, NetFunction.CLOSE_SEND);
    }

    @Override
    public @Nullable Request send(Slot message) {
      synchronized (transport) {
        checkSend(message);
        long request = plugin.send(handle, message, arrays);
        if (request == 0) {
          return null;
        }
        Pending pending = start(request, false);
        pending.hold(message);
        return pending;
      }
    }
  }

  static final class Receiving extends PluginConnection implements Receiver {
    Receiving(PluginTransport transport, long handle) {
      super(transport, handle, NetFunction.CLOSE_RECV);
    }

    @Override
    public @Nullable Request receive(Slot... slots) {
      synchronized (transport) {
        checkReceive(slots);
        boolean onGpu = false;
        for (int i = 0; i < slots.length; i++) {
          arrays.set(i, slots[i], slots[i].size());
          onGpu |= !NetRegion.of(slots[i]).isOnHost();
        }
        long request = plugin.receive(handle, slots.length, arrays);
        if (request == 0) {
          return null;
        }
        Pending pending = start(request, onGpu);
        for (Slot slot : slots) {
          pending.hold(slot);
        }
        return pending;
      }
    }
  }

  final Pending start(long request, boolean needsFlush) {
    Pending pending = startRequest();
    pending.request = request;
    pending.needsFlush = needsFlush;
    pending.flushing = false;
    return pending;
  }

  @Override
  protected final Registration registerNative(NativeBuffer buffer) {
    boolean onHost = buffer.device().isHost();
    if (!onHost && !takesGpuMemory) {
      throw new TransportException(
          NOT_SUPPORTED,
          transport.name() + " takes host memory only, but the buffer is on " + buffer.device());
    }
    return new Registration(
        plugin.register(handle, buffer.address(), Math.max(1, buffer.size()), buffer.device()),
        0,
        0);
  }

  @Override
  protected final void unregisterNative(Registration registration) {
    plugin.unregister(handle, registration.handle());
  }

  @Override
  protected final Pending newRequest() {
    return new Pending();
  }

  /** The ABI cannot cancel a request, so the memory of one that is still pending is never freed. */
  @Override
  protected final void disconnect() {
    Cleanup.inOrder(() -> abandonRegions(false), () -> plugin.close(closer, handle), arrays::close);
  }

  /** A plugin's request, followed for GPU memory by that of its flush. */
  final class Pending extends NetRequest {
    private long request;
    private boolean needsFlush;
    private boolean flushing;

    Pending() {
      super(PluginConnection.this);
    }

    @Override
    protected void poll() {
      // The plugin may have freed a request that failed, so none is tested after an error.
      requireHealthy();
      try {
        if (advance()) {
          finish();
        }
      } catch (TransportException e) {
        fail(e.status(), String.valueOf(e.getMessage()));
      }
    }

    private boolean advance() {
      // So that a size which the plugin fails to report cannot look right by chance.
      for (int i = 0; i < count(); i++) {
        arrays.setSize(i, -1);
      }
      if (!plugin.test(request, arrays)) {
        return false;
      }
      if (flushing) {
        return true;
      }
      for (int i = 0; i < count(); i++) {
        setSize(i, arrays.size(i));
      }
      if (needsFlush) {
        for (int i = 0; i < count(); i++) {
          arrays.set(i, slot(i), arrays.size(i));
        }
        request = plugin.flush(handle, count(), arrays);
        flushing = request != 0;
      }
      return !flushing;
    }

    @Override
    protected void recycle() {
      recycleRequest(this);
    }
  }
}
