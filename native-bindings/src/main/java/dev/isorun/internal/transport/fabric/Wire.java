package dev.isorun.internal.transport.fabric;

import dev.isorun.internal.transport.ffi.Block;
import dev.isorun.internal.transport.ffi.Cleanup;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Moves packets and writes over the endpoint, retries what it refuses, and reads completions. */
final class Wire {
  /** Takes what arrives. */
  interface Inbox {
    /** The packet is the inbox's, until it releases it. */
    void onPacket(Packet packet);

    void onWrite(long immediate, int size);
  }

  /** Another endpoint. Each has its own backlog, so that a stalled one holds up no other. */
  static final class Peer {
    private final long address;
    private final ArrayDeque<Transfer> backlog = new ArrayDeque<>();
    private boolean gone;

    private Peer(long address) {
      this.address = address;
    }
  }

  private static final System.Logger LOG = System.getLogger("dev.isorun.transport");
  private static final int POSTED_PACKETS = 32;
  private static final int BATCH = 16;

  final Endpoint endpoint;
  final Freelist freelist;
  private final Block entries = Block.allocate(BATCH * Fi.ENTRY_SIZE);
  private final Map<ByteBuffer, Peer> peers = new HashMap<>();
  private final List<Peer> stalled = new ArrayList<>();
  private int posted;
  private int outgoing;

  Wire(Endpoint endpoint) {
    this.endpoint = endpoint;
    freelist = new Freelist(endpoint);
  }

  Peer peer(byte[] name) {
    return peers.computeIfAbsent(ByteBuffer.wrap(name), key -> new Peer(endpoint.resolve(name)));
  }

  /** Makes whatever is addressed to this endpoint fail from now on. */
  void forget(byte[] name) {
    Peer peer = peers.remove(ByteBuffer.wrap(name));
    if (peer != null) {
      peer.gone = true;
    }
  }

  Packet packet(Packet.Type type, int destination, long number, int bodySize) {
    Packet packet = freelist.packet();
    packet.incoming = false;
    packet.size = Packet.BODY + bodySize;
    packet
        .bytes
        .putInt(Packet.TYPE, type.ordinal())
        .putInt(Packet.DESTINATION, destination)
        .putLong(Packet.NUMBER, number);
    return packet;
  }

  /** The observer hears later, from {@link #progress}, and never from within this call. */
  void send(Peer peer, Transfer transfer, Transfer.@Nullable Observer observer) {
    transfer.observer = observer;
    outgoing++;
    if (peer.backlog.isEmpty()) {
      if (!peer.gone && endpoint.start(transfer, peer.address) == 0) {
        return;
      }
      stalled.add(peer);
    }
    peer.backlog.add(transfer);
  }

  boolean isSending() {
    return outgoing > 0;
  }

  void progress(Inbox inbox) {
    replenish();
    for (int i = stalled.size() - 1; i >= 0; i--) {
      if (flush(stalled.get(i))) {
        stalled.remove(i);
      }
    }
    int count;
    do {
      count = endpoint.readCompletions(entries, BATCH);
      for (int i = 0; i < count; i++) {
        complete(i * Fi.ENTRY_SIZE, inbox);
      }
    } while (count == BATCH);
    if (count == -Fi.EAVAIL) {
      readError();
    } else if (count != -Fi.EAGAIN) {
      endpoint.library.check("fi_cq_read", count);
    }
  }

  private void replenish() {
    for (; posted < POSTED_PACKETS; posted++) {
      Packet packet = freelist.packet();
      packet.incoming = true;
      int result = endpoint.post(packet);
      if (result != 0) {
        freelist.release(packet);
        endpoint.library.check("fi_recv", result == -Fi.EAGAIN ? 0 : result);
        return;
      }
    }
  }

  /** Returns whether the backlog is now empty. */
  private boolean flush(Peer peer) {
    while (!peer.backlog.isEmpty()) {
      Transfer next = peer.backlog.element();
      int result = peer.gone ? -1 : endpoint.start(next, peer.address);
      if (result == -Fi.EAGAIN) {
        return false;
      }
      // Removed last: the observer may send, and must find the peer listed as stalled just once.
      if (result != 0) {
        sent(
            next, peer.gone ? "the peer's transport is closed" : endpoint.library.describe(result));
      }
      peer.backlog.remove();
    }
    return true;
  }

  private void complete(int entry, Inbox inbox) {
    int length = (int) entries.getLong(entry + Fi.ENTRY_LEN);
    if ((entries.getLong(entry + Fi.ENTRY_FLAGS) & Fi.REMOTE_WRITE) != 0) {
      long immediate = entries.getLong(entry + Fi.ENTRY_DATA);
      inbox.onWrite(immediate, endpoint.wideImmediate ? Write.size(immediate) : length);
      return;
    }
    Transfer transfer = freelist.find(entries.getLong(entry + Fi.ENTRY_OP_CONTEXT));
    if (transfer instanceof Packet packet && packet.incoming) {
      posted--;
      packet.size = length;
      inbox.onPacket(packet);
    } else if (transfer != null) {
      sent(transfer, null);
    }
  }

  private void readError() {
    try (Block entry = Block.allocate(Fi.ROOMY)) {
      if (!endpoint.readError(entry)) {
        return;
      }
      String error = endpoint.library.describe(entry.getInt(Fi.ERROR_ERR));
      Transfer transfer =
          (entry.getLong(Fi.ERROR_FLAGS) & Fi.REMOTE_WRITE) != 0
              ? null
              : freelist.find(entry.getLong(Fi.ERROR_OP_CONTEXT));
      if (transfer instanceof Packet packet && packet.incoming) {
        posted--;
        freelist.release(packet);
      } else if (transfer != null) {
        sent(transfer, error);
        return;
      }
      LOG.log(System.Logger.Level.WARNING, "libfabric lost an incoming message: " + error);
    }
  }

  private void sent(Transfer transfer, @Nullable String error) {
    Transfer.Observer observer = transfer.observer;
    outgoing--;
    freelist.release(transfer);
    if (observer != null) {
      observer.sent(error);
    }
  }

  /**
   * @param unregister gives up the users' regions, once nothing can touch them
   */
  void close(Runnable unregister) {
    Cleanup.inOrder(endpoint::stop, unregister, freelist::close, endpoint::close, entries::close);
  }
}
