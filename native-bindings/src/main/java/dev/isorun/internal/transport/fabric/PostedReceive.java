package dev.isorun.internal.transport.fabric;

import dev.isorun.internal.transport.net.BaseTransport;

/** The sender's view of one receive: where its slots are, and which are still free. */
final class PostedReceive {
  static final int NONE = -1;

  final long[] targets = new long[BaseTransport.MAX_SLOTS];
  final long[] keys = new long[BaseTransport.MAX_SLOTS];
  final int[] sizes = new int[BaseTransport.MAX_SLOTS];
  private final int[] tags = new int[BaseTransport.MAX_SLOTS];
  private int count;

  /** One bit for each slot. */
  private int free;

  void read(Packet packet) {
    count = Math.min(BaseTransport.MAX_SLOTS, packet.bodySize() / Packet.SLOT_BYTES);
    free = (1 << count) - 1;
    for (int i = 0; i < count; i++) {
      int slot = Packet.BODY + i * Packet.SLOT_BYTES;
      targets[i] = packet.bytes.getLong(slot + Packet.SLOT_TARGET);
      keys[i] = packet.bytes.getLong(slot + Packet.SLOT_KEY);
      sizes[i] = packet.bytes.getInt(slot + Packet.SLOT_SIZE);
      tags[i] = packet.bytes.getInt(slot + Packet.SLOT_TAG);
    }
  }

  /** The first free slot with this tag, or {@link #NONE}. */
  int find(int tag) {
    for (int i = 0; i < count; i++) {
      if ((free >> i & 1) != 0 && tags[i] == tag) {
        return i;
      }
    }
    return NONE;
  }

  void take(int slot) {
    free &= ~(1 << slot);
  }

  boolean isOpen() {
    return free != 0;
  }

  boolean isPartlyUsed() {
    return free != 0 && Integer.bitCount(free) < count;
  }
}
