package dev.isorun.internal.transport.ffi;

import static dev.isorun.transport.TransportException.Status.NOT_SUPPORTED;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import dev.isorun.transport.TransportException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A C function whose parameters and result are all integers or pointers.
 *
 * <p>JNA's direct mapping binds a name to a static method, but libfabric and NCCL's plugins hand
 * out tables of function pointers. So this calls the libffi entry point beneath direct mapping,
 * with prepared call descriptions and one argument frame per thread: one JNI call, and no
 * allocation.
 *
 * <p>On 64-bit Linux every such parameter takes one register or one 8-byte stack slot, so all are
 * passed as {@code long}. Cast the result if the function returns {@code int}.
 */
public record NativeFunction(long address) {
  private static final int MAX_ARGUMENTS = 9;
  private static final short FFI_TYPE_UINT64 = 11;

  /** libffi's description of a 64-bit word, then an array of pointers to it. */
  private static final ByteBuffer TYPES = direct(256);

  private static final long[] DESCRIPTIONS = describeCalls();
  private static final ThreadLocal<Frame> FRAME = ThreadLocal.withInitial(Frame::new);

  public NativeFunction {
    if (address == 0) {
      throw new TransportException(NOT_SUPPORTED, "a native library left a required function null");
    }
  }

  /**
   * The overloads below are those of the transport's data path, which must not allocate an array.
   */
  public long call(long... arguments) {
    Frame frame = frame();
    for (long argument : arguments) {
      frame.with(argument);
    }
    return frame.invoke(address);
  }

  public long call(long a, long b, long c) {
    return frame().with(a).with(b).with(c).invoke(address);
  }

  public long call(long a, long b, long c, long d, long e, long f) {
    return frame().with(a).with(b).with(c).with(d).with(e).with(f).invoke(address);
  }

  public long call(long a, long b, long c, long d, long e, long f, long g) {
    return frame().with(a).with(b).with(c).with(d).with(e).with(f).with(g).invoke(address);
  }

  public long call(long a, long b, long c, long d, long e, long f, long g, long h) {
    return frame().with(a).with(b).with(c).with(d).with(e).with(f).with(g).with(h).invoke(address);
  }

  public long call(long a, long b, long c, long d, long e, long f, long g, long h, long i) {
    return frame()
        .with(a)
        .with(b)
        .with(c)
        .with(d)
        .with(e)
        .with(f)
        .with(g)
        .with(h)
        .with(i)
        .invoke(address);
  }

  private static Frame frame() {
    Frame frame = FRAME.get();
    frame.count = 0;
    return frame;
  }

  private static long[] describeCalls() {
    long word = addressOf(TYPES);
    TYPES.putLong(Long.BYTES).putShort((short) Long.BYTES).putShort(FFI_TYPE_UINT64).position(32);
    long parameters = word + TYPES.position();
    long[] descriptions = new long[MAX_ARGUMENTS + 1];
    for (int count = 0; count <= MAX_ARGUMENTS; count++) {
      descriptions[count] = Native.ffi_prep_cif(0, count, word, parameters);
      TYPES.putLong(word);
    }
    return descriptions;
  }

  private static ByteBuffer direct(int size) {
    return ByteBuffer.allocateDirect(size).order(ByteOrder.nativeOrder());
  }

  private static long addressOf(ByteBuffer buffer) {
    return Pointer.nativeValue(Native.getDirectBufferPointer(buffer));
  }

  /** The arguments, the result, and libffi's array of pointers to the arguments. */
  private static final class Frame {
    private static final int RESULT = MAX_ARGUMENTS * Long.BYTES;
    private static final int POINTERS = RESULT + Long.BYTES;

    private final ByteBuffer words = direct(POINTERS + MAX_ARGUMENTS * Long.BYTES);
    private final long base = addressOf(words);
    private int count;

    Frame() {
      for (int offset = 0; offset < RESULT; offset += Long.BYTES) {
        words.putLong(POINTERS + offset, base + offset);
      }
    }

    Frame with(long argument) {
      words.putLong(count++ * Long.BYTES, argument);
      return this;
    }

    long invoke(long function) {
      Native.ffi_call(DESCRIPTIONS[count], function, base + RESULT, base + POINTERS);
      return words.getLong(RESULT);
    }
  }
}
