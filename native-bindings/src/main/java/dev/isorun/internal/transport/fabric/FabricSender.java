package dev.isorun.internal.transport.fabric;

import static dev.isorun.transport.TransportException.Status.INVALID_ARGUMENT;
import static dev.isorun.transport.TransportException.Status.REMOTE_ERROR;
import static dev.isorun.transport.TransportException.Status.SYSTEM_ERROR;

import dev.isorun.internal.transport.ffi.Libc;
import dev.isorun.internal.transport.net.BaseTransport;
import dev.isorun.internal.transport.net.NetRegion;
import dev.isorun.internal.transport.net.NetRequest;
import dev.isorun.transport.NetTransport.Request;
import dev.isorun.transport.NetTransport.Sender;
import dev.isorun.transport.NetTransport.Slot;
import dev.isorun.transport.TransportException;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Matches sends to the oldest unfinished receive.
 *
 * <p>A send that finds a slot there is written into it. A small one that finds none may go ahead
 * eagerly, and is queued here until a receive with its tag comes up. Both ends then work out the
 * same slot for it, each from what it knows.
 */
final class FabricSender extends FabricConnection<FabricSender.Send> implements Sender {
  /** By shortened number. Entries are made on first use. */
  private final @Nullable PostedReceive[] receives = new PostedReceive[Write.RECEIVE_NUMBERS];

  private final ArrayDeque<Send> eagerQueue = new ArrayDeque<>(PathCounters.EAGER_QUEUE);

  /** The number of the oldest unfinished receive, which may not have been posted yet. */
  private long current;

  private long heardOf;
  private int writesInFlight;

  /** Set while the queue holds messages that a receive has passed over. */
  private boolean batchClosed;

  private long eager;
  private long pushback;
  private long refused;

  FabricSender(BaseTransport transport, ConnectionManager manager, int id, Wire.Peer peer) {
    super(transport, manager, id, peer, Fi.WRITE);
  }

  @Override
  public @Nullable Request send(Slot message) {
    synchronized (transport) {
      checkSend(message);
      if (receive(current).find(message.tag()) == PostedReceive.NONE) {
        manager.progress();
        requireHealthy();
      }
      PostedReceive receive = receive(current);
      int slot = receive.find(message.tag());
      if (slot != PostedReceive.NONE) {
        return write(message, receive, slot);
      }
      if (message.size() <= Packet.MAX_EAGER_BYTES
          && !receive.isPartlyUsed()
          && eagerQueue.size() < PathCounters.EAGER_QUEUE
          && writesInFlight == 0
          && !batchClosed) {
        return sendEagerly(message);
      }
      refused++;
      return null;
    }
  }

  private Send write(Slot message, PostedReceive receive, int slot) {
    if (message.size() > receive.sizes[slot]) {
      throw new TransportException(
          INVALID_ARGUMENT, tooLarge(message.tag(), message.size(), receive.sizes[slot]));
    }
    NetRegion region = NetRegion.of(message);
    Write write = wire.freelist.write();
    write.address = region.address() + message.offset();
    write.size = message.size();
    write.descriptor = region.registration().descriptor();
    write.target = receive.targets[slot];
    write.key = receive.keys[slot];
    write.immediate =
        Write.immediate(remoteId, current, slot, wire.endpoint.wideImmediate ? message.size() : 0);
    Send send = start(message, true);
    writesInFlight++;
    wire.send(peer, write, send);
    receive.take(slot);
    if (!receive.isOpen()) {
      current++;
      drain();
    }
    return send;
  }

  private Send sendEagerly(Slot message) {
    Packet packet = wire.packet(Packet.Type.EAGER, remoteId, current, message.size());
    packet.bytes.putInt(Packet.SEQUENCE, (int) eager++).putInt(Packet.TAG, message.tag());
    Libc.copy(
        packet.address + Packet.BODY,
        NetRegion.of(message).address() + message.offset(),
        message.size());
    Send send = start(message, false);
    eagerQueue.add(send);
    wire.send(peer, packet, send);
    return send;
  }

  private Send start(Slot message, boolean written) {
    Send send = startRequest();
    send.hold(message);
    send.setSize(0, message.size());
    send.written = written;
    send.matched = written;
    send.left = false;
    messages++;
    return send;
  }

  void onPosted(Packet packet) {
    heardOf++;
    receive(packet.number()).read(packet);
    if (packet.number() == current) {
      drain();
    }
  }

  /**
   * Offers a receive that has just become the oldest to the eager queue; and the next, if filled.
   */
  private void drain() {
    while (!eagerQueue.isEmpty() && receive(current).isOpen()) {
      PostedReceive receive = receive(current);
      // Always a whole turn of the queue, which keeps the order within each tag.
      for (int n = eagerQueue.size(); n > 0; n--) {
        Send send = eagerQueue.remove();
        Slot message = send.slot(0);
        int slot = receive.find(message.tag());
        if (slot == PostedReceive.NONE) {
          pushback += receive.isOpen() ? 1 : 0;
          eagerQueue.add(send);
        } else {
          receive.take(slot);
          if (message.size() > receive.sizes[slot]) {
            send.setFailure(
                INVALID_ARGUMENT, tooLarge(message.tag(), message.size(), receive.sizes[slot]));
          }
          send.matched = true;
          send.finishIfDone();
        }
      }
      batchClosed = !eagerQueue.isEmpty();
      if (receive.isOpen()) {
        return;
      }
      current++;
    }
  }

  private PostedReceive receive(long number) {
    int index = Write.shorten(number & Long.MAX_VALUE);
    PostedReceive receive = receives[index];
    if (receive == null) {
      receive = new PostedReceive();
      receives[index] = receive;
    }
    return receive;
  }

  @Override
  void onClose(long sent) {
    String message = "the receiver closed the connection";
    while (!eagerQueue.isEmpty()) {
      Send send = eagerQueue.remove();
      send.setFailure(REMOTE_ERROR, message);
      send.matched = true;
      send.finishIfDone();
    }
    peerClosed(message);
  }

  PathCounters counters() {
    synchronized (transport) {
      return new PathCounters(eager, messages - eager, pushback, refused);
    }
  }

  int openReceives() {
    synchronized (transport) {
      transport.requireOpen();
      manager.progress();
      return (int) (heardOf - current);
    }
  }

  @Override
  protected Send newRequest() {
    return new Send();
  }

  /** Done once it has left, and has its slot. */
  final class Send extends NetRequest implements Transfer.Observer {
    private boolean written;
    private boolean matched;
    private boolean left;

    Send() {
      super(FabricSender.this);
    }

    @Override
    public void sent(@Nullable String error) {
      writesInFlight -= written ? 1 : 0;
      left = true;
      if (error != null) {
        setFailure(SYSTEM_ERROR, "the send failed: " + error);
        lose(SYSTEM_ERROR, "a send failed: " + error);
      }
      finishIfDone();
    }

    private void finishIfDone() {
      if (left && matched) {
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
