package dev.isorun.internal.transport.fabric;

import static dev.isorun.transport.TransportException.Status.NOT_SUPPORTED;
import static dev.isorun.transport.TransportException.Status.REMOTE_ERROR;
import static dev.isorun.transport.TransportException.Status.SYSTEM_ERROR;

import dev.isorun.internal.transport.device.NativeBuffer;
import dev.isorun.internal.transport.net.BaseTransport;
import dev.isorun.internal.transport.net.Connection;
import dev.isorun.internal.transport.net.NetRequest;
import dev.isorun.internal.transport.net.Registration;
import dev.isorun.transport.TransportException;
import dev.isorun.transport.TransportException.Status;

/** What both ends do alike: greet the peer, register memory, and say goodbye. */
abstract class FabricConnection<R extends NetRequest> extends Connection<R> {
  private static final int UNKNOWN = -1;

  final int id;
  final Wire wire;
  final Wire.Peer peer;
  final ConnectionManager manager;
  int remoteId = UNKNOWN;

  /** Messages sent, or arrived. */
  long messages;

  private final long access;
  private boolean greeted;
  private boolean saidGoodbye;
  private boolean peerDone;
  private boolean lost;

  FabricConnection(
      BaseTransport transport, ConnectionManager manager, int id, Wire.Peer peer, long access) {
    super(transport);
    this.manager = manager;
    this.wire = manager.wire;
    this.id = id;
    this.peer = peer;
    this.access = access;
  }

  /**
   * @param sent how many messages the peer sent in all
   */
  abstract void onClose(long sent);

  final void greet(Packet greeting) {
    wire.send(
        peer,
        greeting,
        error -> {
          greeted = error == null;
          if (error != null) {
            lose(SYSTEM_ERROR, "cannot reach the peer: " + error);
          }
        });
  }

  /** The greeting's completion and the peer's answer may come in either order. */
  final boolean isEstablished() {
    if (greeted && remoteId != UNKNOWN) {
      return true;
    }
    if (lost) {
      requireHealthy();
    }
    return false;
  }

  /** The peer cannot be reached, so there will be no goodbyes. */
  final void lose(Status status, String message) {
    fail(status, message);
    lost = true;
    retireIfOver();
  }

  /** The peer has closed, and all that it sent has arrived. */
  final void peerClosed(String message) {
    fail(REMOTE_ERROR, message);
    peerDone = true;
    sayGoodbye();
    retireIfOver();
  }

  final boolean awaitsPeer() {
    return remoteId != UNKNOWN && !peerDone && !lost;
  }

  /** The id is needed until the peer is done with it, and the regions until they are given up. */
  final void retireIfOver() {
    if (isClosed() && !awaitsPeer() && !hasRegions()) {
      manager.retire(this);
    }
  }

  private void sayGoodbye() {
    if (!saidGoodbye && !lost && remoteId != UNKNOWN) {
      saidGoodbye = true;
      wire.send(
          peer,
          wire.packet(Packet.Type.CLOSE, remoteId, messages, 0),
          error -> {
            if (error != null) {
              lose(SYSTEM_ERROR, error);
            }
          });
    }
  }

  @Override
  protected final void disconnect() {
    sayGoodbye();
    retireIfOver();
  }

  @Override
  protected final Registration registerNative(NativeBuffer buffer) {
    if (!buffer.device().isHost()) {
      throw new TransportException(
          NOT_SUPPORTED,
          transport.name() + " takes host memory only, but the buffer is on " + buffer.device());
    }
    return wire.endpoint.register(buffer.address(), buffer.size(), access);
  }

  @Override
  protected final void unregisterNative(Registration registration) {
    wire.endpoint.unregister(registration);
  }

  static String tooLarge(int tag, int size, int capacity) {
    return "a message of %d bytes with tag %d does not fit its slot of %d"
        .formatted(size, tag, capacity);
  }
}
