package dev.isorun.internal.transport.fabric;

/** An RDMA write, straight from the user's buffer into the receiver's. */
final class Write extends Transfer {
  static final int MAX_CONNECTIONS = 1 << 19;

  /** A write names its receive by the low 10 bits of its number. */
  static final int RECEIVE_NUMBERS = 1 << 10;

  long target;
  long key;

  /** From the lowest bit: slot (3), receive number (10), connection (19), size (32). */
  long immediate;

  Write(int context) {
    super(context);
  }

  static long immediate(int connection, long receive, int slot, int size) {
    return (long) size << 32 | (long) connection << 13 | (long) shorten(receive) << 3 | slot;
  }

  static int shorten(long receive) {
    return (int) (receive % RECEIVE_NUMBERS);
  }

  static int slot(long immediate) {
    return (int) immediate & 7;
  }

  static int receive(long immediate) {
    return (int) immediate >>> 3 & RECEIVE_NUMBERS - 1;
  }

  static int connection(long immediate) {
    return (int) immediate >>> 13;
  }

  static int size(long immediate) {
    return (int) (immediate >>> 32);
  }
}
