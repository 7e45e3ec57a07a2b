package dev.isorun.internal.transport.ffi;

import static dev.isorun.transport.TransportException.Status.SYSTEM_ERROR;

import com.sun.jna.Pointer;
import dev.isorun.transport.TransportException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.LongConsumer;

/** Native memory for structs and output parameters. Access is bounds-checked and needs no JNI. */
public final class Block implements AutoCloseable {
  private final long address;
  private final ByteBuffer bytes;
  private boolean owned;

  private Block(long address, int size, boolean owned) {
    this.address = address;
    this.bytes = new Pointer(address).getByteBuffer(0, size).order(ByteOrder.nativeOrder());
    this.owned = owned;
  }

  /** New, zeroed memory. */
  public static Block allocate(int size) {
    return new Block(Libc.allocate(size), size, true);
  }

  /** A view of memory that someone else owns. */
  public static Block at(long address, int size) {
    if (address == 0) {
      throw new TransportException(SYSTEM_ERROR, "a native library returned a null pointer");
    }
    return new Block(address, size, false);
  }

  /** Gives a call the address of a zeroed word, and returns the word. Cast it if C has an int. */
  public static long output(LongConsumer call) {
    try (Block out = allocate(Long.BYTES)) {
      call.accept(out.address);
      return out.getLong(0);
    }
  }

  /** The pointer in a struct's field. */
  public static long pointerAt(long struct, int offset) {
    return at(struct, offset + Long.BYTES).getLong(offset);
  }

  /** The C string at an address; empty for null. */
  public static String string(long address) {
    return address == 0 ? "" : new Pointer(address).getString(0, "UTF-8");
  }

  public long address() {
    return address;
  }

  public int getInt(int offset) {
    return bytes.getInt(offset);
  }

  public long getLong(int offset) {
    return bytes.getLong(offset);
  }

  public byte[] getBytes(int offset, int length) {
    byte[] copy = new byte[length];
    bytes.get(offset, copy);
    return copy;
  }

  public Block putInt(int offset, int value) {
    bytes.putInt(offset, value);
    return this;
  }

  public Block putLong(int offset, long value) {
    bytes.putLong(offset, value);
    return this;
  }

  public Block putBytes(int offset, byte[] values) {
    bytes.put(offset, values);
    return this;
  }

  @Override
  public void close() {
    // Any later access then fails with an exception instead of touching freed memory.
    bytes.limit(0);
    if (owned) {
      owned = false;
      Libc.free(address);
    }
  }
}
