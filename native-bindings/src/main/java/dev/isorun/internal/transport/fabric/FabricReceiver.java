package dev.isorun.internal.transport.fabric;

import static dev.isorun.transport.TransportException.Status.INVALID_ARGUMENT;
import static dev.isorun.transport.TransportException.Status.REMOTE_ERROR;
import static dev.isorun.transport.TransportException.Status.SYSTEM_ERROR;

import dev.isorun.internal.transport.ffi.Block;
import dev.isorun.internal.transport.ffi.Libc;
import dev.isorun.internal.transport.net.BaseTransport;
import dev.isorun.internal.transport.net.NetRegion;
import dev.isorun.internal.transport.net.NetRequest;
import dev.isorun.transport.NetTransport.Receiver;
import dev.isorun.transport.NetTransport.Request;
import dev.isorun.transport.NetTransport.Slot;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Announces receives to the sender, counts the writes into them, and places eager messages. */
final class FabricReceiver extends FabricConnection<FabricReceiver.Receive> implements Receiver {
  /** The receives that lack a message, oldest first. */
  private final List<Receive> open = new ArrayList<>();

  /** Eager messages that overtook an earlier one. */
  private final List<Packet> early = new ArrayList<>();

  /** Eager messages without a slot yet, in the order sent. */
  private final List<Packet> waiting = new ArrayList<>();

  private long nextNumber;
  private int nextSequence;

  /** How many messages the sender sent before it closed. */
  private long total = Long.MAX_VALUE;

  FabricReceiver(BaseTransport transport, ConnectionManager manager, int id, Wire.Peer peer) {
    super(transport, manager, id, peer, Fi.REMOTE_WRITE);
  }

  @Override
  public @Nullable Request receive(Slot... slots) {
    synchronized (transport) {
      checkReceive(slots);
      // Shortened numbers must stay unambiguous, however long the oldest receive takes.
      if (!open.isEmpty() && nextNumber - open.get(0).number >= Write.RECEIVE_NUMBERS / 2) {
        manager.progress();
        return null;
      }
      Packet packet =
          wire.packet(Packet.Type.POSTED, remoteId, nextNumber, slots.length * Packet.SLOT_BYTES);
      Receive receive = startRequest();
      receive.number = nextNumber++;
      receive.empty = (1 << slots.length) - 1;
      receive.announced = false;
      for (int i = 0; i < slots.length; i++) {
        receive.hold(slots[i]);
        describe(slots[i], packet.bytes, Packet.BODY + i * Packet.SLOT_BYTES);
      }
      open.add(receive);
      wire.send(peer, packet, receive);
      for (int i = 0; i < waiting.size() && receive.empty != 0; i++) {
        if (receive.take(waiting.get(i))) {
          waiting.remove(i--);
        }
      }
      return receive;
    }
  }

  private void describe(Slot slot, Block bytes, int at) {
    NetRegion region = NetRegion.of(slot);
    bytes
        .putLong(
            at + Packet.SLOT_TARGET,
            slot.offset() + (wire.endpoint.virtualAddresses ? region.address() : 0))
        .putLong(at + Packet.SLOT_KEY, region.registration().key())
        .putInt(at + Packet.SLOT_SIZE, slot.size())
        .putInt(at + Packet.SLOT_TAG, slot.tag());
  }

  void onWrite(int shortNumber, int slot, int size) {
    for (int i = 0; i < open.size(); i++) {
      if (Write.shorten(open.get(i).number) == shortNumber) {
        open.get(i).fill(slot, size);
        break;
      }
    }
    messages++;
    endIfDrained();
  }

  /** Providers may complete a large message after a later small one, so this restores the order. */
  void onEager(Packet packet) {
    early.add(packet);
    for (int i = 0; i < early.size(); i++) {
      if (early.get(i).bytes.getInt(Packet.SEQUENCE) == nextSequence) {
        nextSequence++;
        place(early.remove(i));
        i = -1;
      }
    }
    messages++;
    endIfDrained();
  }

  private void place(Packet packet) {
    for (int i = 0; i < open.size(); i++) {
      if (open.get(i).take(packet)) {
        return;
      }
    }
    waiting.add(packet);
  }

  @Override
  void onClose(long sent) {
    total = sent;
    endIfDrained();
  }

  /** The goodbye may overtake the last messages. */
  private void endIfDrained() {
    if (messages < total) {
      return;
    }
    String message = "the sender closed the connection";
    waiting.forEach(wire.freelist::release);
    waiting.clear();
    for (Receive receive : open) {
      receive.setFailure(REMOTE_ERROR, message);
      receive.empty = 0;
      receive.finishIfDone();
    }
    open.clear();
    peerClosed(message);
  }

  @Override
  protected Receive newRequest() {
    return new Receive();
  }

  /**
   * Done once it is full, and announced: the sender's eager sends wait for the announcement, which
   * might never leave if this side stopped polling.
   */
  final class Receive extends NetRequest implements Transfer.Observer {
    private long number;

    /** One bit for each slot. */
    private int empty;

    private boolean announced;

    Receive() {
      super(FabricReceiver.this);
    }

    /** Copies an eager message in and releases it, if this has its slot. */
    private boolean take(Packet packet) {
      // An older receive's empty slots belong to writes that are still on their way.
      if (number < packet.number()) {
        return false;
      }
      int tag = packet.bytes.getInt(Packet.TAG);
      for (int i = 0; i < count(); i++) {
        Slot slot = slot(i);
        if ((empty >> i & 1) != 0 && slot.tag() == tag) {
          int size = packet.bodySize();
          if (size > slot.size()) {
            setFailure(INVALID_ARGUMENT, tooLarge(tag, size, slot.size()));
          } else {
            Libc.copy(
                NetRegion.of(slot).address() + slot.offset(), packet.address + Packet.BODY, size);
          }
          wire.freelist.release(packet);
          fill(i, size);
          return true;
        }
      }
      return false;
    }

    private void fill(int slot, int size) {
      setSize(slot, size);
      empty &= ~(1 << slot);
      if (empty == 0) {
        open.remove(this);
        finishIfDone();
      }
    }

    @Override
    public void sent(@Nullable String error) {
      announced = true;
      if (error != null) {
        lose(SYSTEM_ERROR, "cannot reach the sender: " + error);
      }
      finishIfDone();
    }

    private void finishIfDone() {
      if (announced && empty == 0) {
        finish();
        retireIfOver();
      }
    }

    @Override
    protected void poll() {
      manager.progress();
    }

    @Override
    protected void recycle() {
      recycleRequest(this);
    }
  }
}
