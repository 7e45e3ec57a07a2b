package dev.isorun.internal.transport.fabric;

import dev.isorun.internal.transport.ffi.Block;
import org.jspecify.annotations.Nullable;

/** A registered buffer for one message of the protocol, and that message's layout. */
final class Packet extends Transfer {
  /** What a packet says, with the meaning of its fields. */
  enum Type {
    /** To a listener. Number: the sender's id. Body: its endpoint's name. */
    CONNECT,
    /** To a sender. Number: the receiver's id. */
    ACCEPT,
    /** To a sender: there is no such listener. */
    REJECT,
    /** To a sender: a receive was posted. Number: the receive's. Body: its slots. */
    POSTED,
    /** To a receiver. Number: the first receive that it may land in. Body: the message. */
    EAGER,
    /** To either end. Number: how many messages were sent in all. */
    CLOSE
  }

  static final int TYPE = 0;
  static final int DESTINATION = 4;
  static final int NUMBER = 8;
  static final int SEQUENCE = 16;
  static final int TAG = 20;
  static final int BODY = 24;

  static final int SLOT_TARGET = 0;
  static final int SLOT_KEY = 8;
  static final int SLOT_SIZE = 16;
  static final int SLOT_TAG = 20;
  static final int SLOT_BYTES = 24;

  /** aws-ofi-nccl's default: 8 KiB less its 8-byte header. */
  static final int MAX_EAGER_BYTES = 8184;

  static final int BYTES = BODY + MAX_EAGER_BYTES;

  private static final Type[] TYPES = Type.values();

  final Block bytes;

  /** Whether it is posted for receiving, rather than being sent. */
  boolean incoming;

  Packet(int context, long address, long descriptor) {
    super(context);
    this.address = address;
    this.descriptor = descriptor;
    bytes = Block.at(address, BYTES);
  }

  /** Null for what is no message of ours. */
  @Nullable Type type() {
    int type = bytes.getInt(TYPE);
    return size >= BODY && type >= 0 && type < TYPES.length ? TYPES[type] : null;
  }

  int destination() {
    return bytes.getInt(DESTINATION);
  }

  long number() {
    return bytes.getLong(NUMBER);
  }

  int bodySize() {
    return size - BODY;
  }
}
