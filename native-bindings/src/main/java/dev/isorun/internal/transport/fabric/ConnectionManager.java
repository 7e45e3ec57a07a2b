package dev.isorun.internal.transport.fabric;

import static dev.isorun.transport.TransportException.Status.INVALID_ARGUMENT;
import static dev.isorun.transport.TransportException.Status.INVALID_USAGE;
import static dev.isorun.transport.TransportException.Status.REMOTE_ERROR;

import dev.isorun.internal.transport.ffi.Cleanup;
import dev.isorun.internal.transport.net.BaseTransport;
import dev.isorun.transport.NetTransport.Connector;
import dev.isorun.transport.NetTransport.Listener;
import dev.isorun.transport.NetTransport.Receiver;
import dev.isorun.transport.TransportException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Sets connections up, and routes what arrives to the connection that it names. */
final class ConnectionManager implements Wire.Inbox {
  /** A handle: this, the provider's hash, the listener's id, the name's length, and the name. */
  private static final int MAGIC = 0x69736f31;

  private record Caller(Wire.Peer peer, int senderId) {}

  final Wire wire;
  private final BaseTransport transport;

  /** By id. Ids are reused as late as possible, so that a stray packet finds nobody. */
  private final List<@Nullable FabricConnection<?>> connections = new ArrayList<>();

  private final Set<FabricConnection<?>> live = new HashSet<>();
  private final Map<Integer, FabricListener> listeners = new HashMap<>();
  private int nextConnection;
  private int nextListener;

  ConnectionManager(BaseTransport transport, Wire wire) {
    this.transport = transport;
    this.wire = wire;
  }

  void progress() {
    wire.progress(this);
  }

  Listener listen() {
    FabricListener listener = transport.add(new FabricListener(nextListener++));
    listeners.put(listener.id, listener);
    return listener;
  }

  Connector connect(byte[] handle) {
    ByteBuffer fields = ByteBuffer.wrap(handle);
    boolean ours = fields.getInt() == MAGIC && fields.getInt() == wire.endpoint.provider.hashCode();
    int listener = fields.getInt();
    int length = fields.getInt();
    if (!ours || length <= 0 || length > fields.remaining()) {
      throw new TransportException(
          INVALID_ARGUMENT, "the handle does not come from a listener on " + transport.name());
    }
    Wire.Peer peer =
        wire.peer(Arrays.copyOfRange(handle, fields.position(), fields.position() + length));
    FabricSender sender = enrol(new FabricSender(transport, this, freeId(), peer));
    Packet request =
        wire.packet(Packet.Type.CONNECT, listener, sender.id, wire.endpoint.name.length);
    request.bytes.putBytes(Packet.BODY, wire.endpoint.name);
    sender.greet(request);
    return () -> {
      synchronized (transport) {
        transport.requireOpen();
        progress();
        return sender.isEstablished() ? sender : null;
      }
    };
  }

  private int freeId() {
    if (live.size() == Write.MAX_CONNECTIONS) {
      throw new TransportException(
          INVALID_USAGE, live.size() + " connections are open, which is the limit");
    }
    int id;
    do {
      id = nextConnection;
      nextConnection = (id + 1) % Write.MAX_CONNECTIONS;
    } while (find(id) != null);
    return id;
  }

  private <C extends FabricConnection<?>> C enrol(C connection) {
    if (connection.id == connections.size()) {
      connections.add(connection);
    } else {
      connections.set(connection.id, connection);
    }
    live.add(connection);
    return transport.add(connection);
  }

  void retire(FabricConnection<?> connection) {
    if (live.remove(connection)) {
      connections.set(connection.id, null);
    }
  }

  private @Nullable FabricConnection<?> find(int id) {
    return id >= 0 && id < connections.size() ? connections.get(id) : null;
  }

  /** Whether something sent may not have reached a peer that is still there. */
  boolean isSettling() {
    return wire.isSending() || live.stream().anyMatch(FabricConnection::awaitsPeer);
  }

  void close() {
    wire.close(() -> Cleanup.all(List.copyOf(live), connection -> connection.abandonRegions(true)));
  }

  @Override
  public void onPacket(Packet packet) {
    Packet.Type type = packet.type();
    FabricConnection<?> connection = find(packet.destination());
    if (type == Packet.Type.EAGER && connection instanceof FabricReceiver receiver) {
      receiver.onEager(packet);
      return;
    }
    if (type == Packet.Type.CONNECT) {
      onConnect(packet);
    } else if (type == Packet.Type.CLOSE && connection != null) {
      connection.onClose(packet.number());
    } else if (connection instanceof FabricSender sender) {
      if (type == Packet.Type.POSTED) {
        sender.onPosted(packet);
      } else if (type == Packet.Type.ACCEPT) {
        sender.remoteId = (int) packet.number();
      } else if (type == Packet.Type.REJECT) {
        sender.lose(REMOTE_ERROR, "the connection was refused: the listener is closed");
      }
    }
    wire.freelist.release(packet);
  }

  @Override
  public void onWrite(long immediate, int size) {
    if (find(Write.connection(immediate)) instanceof FabricReceiver receiver) {
      receiver.onWrite(Write.receive(immediate), Write.slot(immediate), size);
    }
  }

  private void onConnect(Packet packet) {
    if (packet.bodySize() > Endpoint.MAX_NAME_BYTES) {
      return;
    }
    Caller caller;
    try {
      caller =
          new Caller(
              wire.peer(packet.bytes.getBytes(Packet.BODY, packet.bodySize())),
              (int) packet.number());
    } catch (TransportException unreachable) {
      // Throwing would lose the other connections' completions, and there is no way to answer.
      System.getLogger("dev.isorun.transport")
          .log(
              System.Logger.Level.WARNING,
              "ignored a connection request: " + unreachable.getMessage());
      return;
    }
    FabricListener listener = listeners.get(packet.destination());
    if (listener == null) {
      reject(caller);
    } else {
      listener.callers.add(caller);
    }
  }

  private void reject(Caller caller) {
    wire.send(caller.peer(), wire.packet(Packet.Type.REJECT, caller.senderId(), 0, 0), null);
  }

  private final class FabricListener implements Listener, BaseTransport.Part {
    private final int id;
    private final ArrayDeque<Caller> callers = new ArrayDeque<>();
    private @Nullable FabricReceiver answering;

    FabricListener(int id) {
      this.id = id;
    }

    @Override
    public byte[] handle() {
      byte[] name = wire.endpoint.name;
      return ByteBuffer.allocate(BaseTransport.HANDLE_BYTES)
          .putInt(MAGIC)
          .putInt(wire.endpoint.provider.hashCode())
          .putInt(id)
          .putInt(name.length)
          .put(name)
          .array();
    }

    @Override
    public @Nullable Receiver accept() {
      synchronized (transport) {
        if (!listeners.containsKey(id)) {
          throw new TransportException(INVALID_USAGE, "the listener is closed");
        }
        progress();
        FabricReceiver receiver = answering;
        if (receiver == null && !callers.isEmpty()) {
          Caller caller = callers.remove();
          receiver =
              enrol(new FabricReceiver(transport, ConnectionManager.this, freeId(), caller.peer()));
          receiver.remoteId = caller.senderId();
          receiver.greet(wire.packet(Packet.Type.ACCEPT, caller.senderId(), receiver.id, 0));
        }
        // Dropped first, so that a caller who has gone fails one accept and not all.
        answering = null;
        if (receiver == null || receiver.isEstablished()) {
          return receiver;
        }
        answering = receiver;
        return null;
      }
    }

    @Override
    public void close() {
      synchronized (transport) {
        if (transport.remove(this)) {
          listeners.remove(id);
          callers.forEach(ConnectionManager.this::reject);
          if (answering != null) {
            answering.close();
          }
        }
      }
    }
  }
}
