package dev.isorun.internal.transport.ffi;

import static dev.isorun.transport.TransportException.Status.SYSTEM_ERROR;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import dev.isorun.transport.TransportException;

/** The few functions of the C library that the bindings need. */
public final class Libc {
  private static final NativeLibrary PROCESS = NativeLibrary.getProcess();
  private static final NativeFunction MEMCPY = function("memcpy");
  private static final NativeFunction MEMSET = function("memset");
  private static final NativeFunction ALIGNED_ALLOC = function("aligned_alloc");

  /** Network cards register whole pages, so buffers should not share one. */
  private static final long PAGE = 4096;

  private Libc() {}

  static NativeFunction function(String name) {
    return new NativeFunction(Pointer.nativeValue(PROCESS.getFunction(name)));
  }

  /** Zeroed, page-aligned memory; never null, even for no bytes. */
  public static long allocate(long size) {
    long address =
        size > Long.MAX_VALUE - PAGE
            ? 0
            : ALIGNED_ALLOC.call(PAGE, Math.max(PAGE, (size + PAGE - 1) & -PAGE));
    if (address == 0) {
      throw new TransportException(
          SYSTEM_ERROR, "cannot allocate " + size + " bytes of host memory");
    }
    fill(address, (byte) 0, size);
    return address;
  }

  public static void free(long address) {
    Native.free(address);
  }

  public static void copy(long to, long from, long size) {
    MEMCPY.call(to, from, size);
  }

  public static void fill(long address, byte value, long size) {
    MEMSET.call(address, value, size);
  }

  /** A C string that its receiver frees. */
  public static long strdup(String text) {
    return PROCESS.getFunction("strdup").invokeLong(new Object[] {text});
  }

  static void setenvIfUnset(String name, String value) {
    PROCESS.getFunction("setenv").invokeInt(new Object[] {name, value, 0});
  }

  /** The file that an address was loaded from; empty if none. */
  static String fileOf(long address) {
    try (Block info = Block.allocate(4 * Long.BYTES)) {
      return (int) function("dladdr").call(address, info.address()) == 0
          ? ""
          : Block.string(info.getLong(0));
    }
  }
}
