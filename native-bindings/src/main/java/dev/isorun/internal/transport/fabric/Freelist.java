package dev.isorun.internal.transport.fabric;

import dev.isorun.internal.transport.ffi.Block;
import dev.isorun.internal.transport.ffi.Cleanup;
import dev.isorun.internal.transport.net.Registration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The reusable transfers. Packets are allocated and registered 16 at a time, without a cap. */
final class Freelist {
  private static final int GROWTH = 16;

  private record Slab(Block memory, Registration registration) {}

  private final Endpoint endpoint;
  private final List<Slab> slabs = new ArrayList<>();
  private final List<Transfer> byContext = new ArrayList<>();
  private final ArrayDeque<Packet> packets = new ArrayDeque<>();
  private final ArrayDeque<Write> writes = new ArrayDeque<>();

  Freelist(Endpoint endpoint) {
    this.endpoint = endpoint;
  }

  Packet packet() {
    if (packets.isEmpty()) {
      Block memory = Block.allocate(GROWTH * Packet.BYTES);
      Registration registration =
          endpoint.register(memory.address(), (long) GROWTH * Packet.BYTES, Fi.SEND | Fi.RECV);
      slabs.add(new Slab(memory, registration));
      for (long i = 0; i < GROWTH; i++) {
        packets.add(
            enrol(
                new Packet(
                    nextContext(),
                    memory.address() + i * Packet.BYTES,
                    registration.descriptor())));
      }
    }
    return packets.pop();
  }

  Write write() {
    return writes.isEmpty() ? enrol(new Write(nextContext())) : writes.pop();
  }

  void release(Transfer transfer) {
    transfer.observer = null;
    if (transfer instanceof Packet packet) {
      packets.push(packet);
    } else {
      writes.push((Write) transfer);
    }
  }

  @Nullable Transfer find(long context) {
    return context >= 1 && context <= byContext.size() ? byContext.get((int) context - 1) : null;
  }

  /** Counts from 1, because a completion without a context carries 0. */
  private int nextContext() {
    return byContext.size() + 1;
  }

  private <T extends Transfer> T enrol(T transfer) {
    byContext.add(transfer);
    return transfer;
  }

  void close() {
    Cleanup.all(
        slabs,
        slab -> {
          endpoint.unregister(slab.registration());
          slab.memory().close();
        });
  }
}
