package dev.isorun.internal.transport.plugin;

import static dev.isorun.transport.TransportException.Status.INVALID_USAGE;
import static dev.isorun.transport.TransportException.Status.NOT_FOUND;

import dev.isorun.internal.transport.device.NativeDevice;
import dev.isorun.internal.transport.ffi.Block;
import dev.isorun.internal.transport.net.BaseTransport;
import dev.isorun.transport.NetTransport.Connector;
import dev.isorun.transport.NetTransport.Listener;
import dev.isorun.transport.NetTransport.Receiver;
import dev.isorun.transport.NetTransport.Sender;
import dev.isorun.transport.TransportException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The transport on one device of an NCCL net plugin. Matching is the plugin's own. */
public final class PluginTransport extends BaseTransport {
  private final NetPlugin plugin;
  private final int device;
  private final NetPlugin.Properties properties;

  private PluginTransport(NetPlugin plugin, int device, NetPlugin.Properties properties) {
    this.plugin = plugin;
    this.device = device;
    this.properties = properties;
  }

  /**
   * @param library a path, or a name for the system's loader
   */
  public static PluginTransport open(String library, int device, NativeDevice gpu) {
    NetPlugin plugin = new NetPlugin(library, gpu);
    try {
      List<NetPlugin.Properties> devices = plugin.devices();
      if (device < 0 || device >= devices.size()) {
        throw new TransportException(
            NOT_FOUND,
            "%s has no device %d: it found %d".formatted(plugin.file(), device, devices.size()));
      }
      return new PluginTransport(plugin, device, devices.get(device));
    } catch (TransportException e) {
      plugin.close();
      throw e;
    }
  }

  public NetPlugin plugin() {
    return plugin;
  }

  public NetPlugin.Properties properties() {
    return properties;
  }

  @Override
  public String name() {
    return plugin.name() + " (ncclNet v" + plugin.version() + ")";
  }

  @Override
  public String toString() {
    return "%s from %s, device %s".formatted(name(), plugin.file(), properties.name());
  }

  @Override
  public int maxRecvs() {
    return Math.max(1, Math.min(MAX_SLOTS, properties.maxRecvs()));
  }

  @Override
  protected Listener openListener() {
    return add(new PluginListener());
  }

  @Override
  protected Connector openConnector(byte[] handle) {
    return add(new PluginConnector(handle));
  }

  @Override
  protected void shutDown() {
    plugin.close();
  }

  private final class PluginListener implements Listener, Part {
    private final byte[] handle;
    private final long listener;
    private boolean closed;

    PluginListener() {
      try (Block bytes = Block.allocate(HANDLE_BYTES)) {
        listener = plugin.listen(device, bytes);
        handle = bytes.getBytes(0, HANDLE_BYTES);
      }
    }

    @Override
    public byte[] handle() {
      return handle.clone();
    }

    @Override
    public @Nullable Receiver accept() {
      synchronized (PluginTransport.this) {
        if (closed) {
          throw new TransportException(INVALID_USAGE, "the listener is closed");
        }
        long connection = plugin.accept(listener);
        return connection == 0
            ? null
            : add(new PluginConnection.Receiving(PluginTransport.this, connection));
      }
    }

    @Override
    public void close() {
      synchronized (PluginTransport.this) {
        closed = true;
        if (remove(this)) {
          plugin.close(NetFunction.CLOSE_LISTEN, listener);
        }
      }
    }
  }

  private final class PluginConnector implements Connector, Part {
    private final Block handle;
    private @Nullable Sender sender;

    PluginConnector(byte[] bytes) {
      handle = Block.allocate(HANDLE_BYTES).putBytes(0, bytes);
    }

    @Override
    public @Nullable Sender poll() {
      synchronized (PluginTransport.this) {
        requireOpen();
        long connection = sender == null ? plugin.connect(device, handle) : 0;
        if (connection != 0) {
          sender = add(new PluginConnection.Sending(PluginTransport.this, connection));
          close();
        }
        return sender;
      }
    }

    @Override
    public void close() {
      remove(this);
      handle.close();
    }
  }
}
