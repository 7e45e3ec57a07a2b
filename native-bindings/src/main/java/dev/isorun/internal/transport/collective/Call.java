package dev.isorun.internal.transport.collective;

import dev.isorun.internal.transport.device.NativeBuffer;
import dev.isorun.internal.transport.device.NativeStream;
import dev.isorun.transport.DataType;
import dev.isorun.transport.ReduceOp;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One checked operation. Mutable and reused, so that a call allocates nothing. */
final class Call {
  Operation operation = Operation.SEND;
  DataType type = DataType.UINT8;
  ReduceOp op = ReduceOp.SUM;
  long count;

  /** The peer, or the root. */
  int peer;

  final Side input = new Side();
  final Side output = new Side();
  @Nullable NativeStream stream;
  @Nullable Backend backend;

  NativeStream stream() {
    return Objects.requireNonNull(stream);
  }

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
      NativeBuffer held = buffer;
      buffer = null;
      address = 0;
      if (held != null) {
        held.release();
      }
    }
  }
}
