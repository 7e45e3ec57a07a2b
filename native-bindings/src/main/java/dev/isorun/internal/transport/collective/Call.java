package dev.isorun.internal.transport.collective;

import dev.isorun.internal.transport.device.NativeBuffer;
import dev.isorun.internal.transport.device.NativeStream;
import dev.isorun.transport.DataType;
import dev.isorun.transport.ReduceOp;
import org.jspecify.annotations.Nullable;

/** One checked operation. {@code peer} is the other rank, or the root. */
record Call(
    Operation operation,
    DataType type,
    ReduceOp op,
    long count,
    int peer,
    NativeStream stream,
    Side input,
    Side output) {

  boolean touchesHostMemory() {
    return input.isOn(true) || output.isOn(true);
  }

  void release() {
    input.release();
    output.release();
  }

  /** What this rank reads or writes. Without a buffer, the address is 0. */
  static final class Side {
    @Nullable NativeBuffer buffer;
    long address;
    long bytes;

    void hold(NativeBuffer held, long size) {
      address = held.retain();
      buffer = held;
      bytes = size;
    }

    boolean isOn(boolean host) {
      return buffer != null && buffer.device().isHost() == host;
    }

    private void release() {
      if (buffer != null) {
        buffer.release();
      }
    }
  }
}
