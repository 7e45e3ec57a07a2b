package dev.isorun.internal.transport.collective;

import com.sun.jna.Pointer;
import dev.isorun.transport.DataType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The arithmetic that MPI lacks or gets wrong, done in place on host memory. */
final class HostMath {
  /** Elements per view: a ByteBuffer holds less than 2 GiB. */
  private static final int WINDOW = 1 << 27;

  private HostMath() {}

  /** Turns sums into averages. Integers round towards zero. */
  static void divide(long address, long count, DataType type, int ranks) {
    for (long done = 0; done < count; done += WINDOW) {
      ByteBuffer sums = window(address, done, count, type);
      for (int at = 0; at < sums.limit(); at += type.bytes()) {
        switch (type) {
          case INT8 -> sums.put(at, (byte) (sums.get(at) / ranks));
          case UINT8 -> sums.put(at, (byte) (Byte.toUnsignedInt(sums.get(at)) / ranks));
          case INT16 -> sums.putShort(at, (short) (sums.getShort(at) / ranks));
          case UINT16 ->
              sums.putShort(at, (short) (Short.toUnsignedInt(sums.getShort(at)) / ranks));
          case INT32 -> sums.putInt(at, sums.getInt(at) / ranks);
          case UINT32 -> sums.putInt(at, Integer.divideUnsigned(sums.getInt(at), ranks));
          case INT64 -> sums.putLong(at, sums.getLong(at) / ranks);
          case UINT64 -> sums.putLong(at, Long.divideUnsigned(sums.getLong(at), ranks));
          case FLOAT32 -> sums.putFloat(at, sums.getFloat(at) / ranks);
          case FLOAT64 -> sums.putDouble(at, sums.getDouble(at) / ranks);
          case FLOAT16, BFLOAT16 ->
              throw new IllegalArgumentException("MPI cannot have summed " + type);
        }
      }
    }
  }

  /** Maps unsigned integers to signed ones in the same order, and back. */
  static void flipTopBits(long address, long count, DataType type) {
    for (long done = 0; done < count; done += WINDOW) {
      ByteBuffer bytes = window(address, done, count, type);
      for (int top = type.bytes() - 1; top < bytes.limit(); top += type.bytes()) {
        bytes.put(top, (byte) (bytes.get(top) ^ 0x80));
      }
    }
  }

  private static ByteBuffer window(long address, long first, long count, DataType type) {
    return new Pointer(address)
        .getByteBuffer(first * type.bytes(), Math.min(WINDOW, count - first) * type.bytes())
        .order(ByteOrder.LITTLE_ENDIAN);
  }
}
