package dev.isorun.internal.transport.device;

import static dev.isorun.transport.TransportException.Status.INVALID_ARGUMENT;
import static dev.isorun.transport.TransportException.Status.INVALID_USAGE;

import com.sun.jna.Pointer;
import dev.isorun.transport.Buffer;
import dev.isorun.transport.DataType;
import dev.isorun.transport.TransportException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A buffer whose memory outlives {@link #close} for as long as native code may use it. */
public final class NativeBuffer implements Buffer {
  private static final int MAX_ARRAY_BYTES = Integer.MAX_VALUE - 8;

  private final NativeDevice device;
  private final DataType type;
  private final long count;
  private final long address;
  private int holders = 1;
  private volatile boolean closed;

  NativeBuffer(NativeDevice device, DataType type, long count) {
    this.device = device;
    this.type = type;
    this.count = count;
    this.address = device.runtime.allocate(count * type.bytes());
  }

  /** Checks that a caller's buffer is ours, and open. */
  public static NativeBuffer of(@Nullable Buffer buffer) {
    if (!(buffer instanceof NativeBuffer ours)) {
      throw new TransportException(
          INVALID_ARGUMENT, "the buffer must come from Device.allocate(), but is " + buffer);
    }
    ours.address();
    return ours;
  }

  public NativeDevice device() {
    return device;
  }

  public long size() {
    return count * type.bytes();
  }

  /** Keeps the memory until {@link #release}, and returns its address. */
  public synchronized long retain() {
    long open = address();
    holders++;
    return open;
  }

  public synchronized void release() {
    if (--holders == 0) {
      device.runtime.free(address);
    }
  }

  /** For a holder, which may use the memory after a close. */
  public void copyIn(long hostAddress, long size) {
    device.runtime.copyIn(address, hostAddress, size);
  }

  /** For a holder, which may use the memory after a close. */
  public void copyOut(long hostAddress, long size) {
    device.runtime.copyOut(hostAddress, address, size);
  }

  @Override
  public DataType type() {
    return type;
  }

  @Override
  public long count() {
    return count;
  }

  @Override
  public long address() {
    if (closed) {
      throw new TransportException(INVALID_USAGE, "the buffer is closed");
    }
    return address;
  }

  @Override
  public synchronized void fill(byte value) {
    device.runtime.fill(address(), value, size());
  }

  @Override
  public void write(byte[] values) {
    upload(values.length, memory -> memory.write(0, values, 0, values.length));
  }

  @Override
  public void write(int[] values) {
    requireType(DataType.INT32, DataType.UINT32);
    upload(4L * values.length, memory -> memory.write(0, values, 0, values.length));
  }

  @Override
  public void write(long[] values) {
    requireType(DataType.INT64, DataType.UINT64);
    upload(8L * values.length, memory -> memory.write(0, values, 0, values.length));
  }

  @Override
  public void write(float[] values) {
    requireType(DataType.FLOAT32);
    upload(4L * values.length, memory -> memory.write(0, values, 0, values.length));
  }

  @Override
  public void write(double[] values) {
    requireType(DataType.FLOAT64);
    upload(8L * values.length, memory -> memory.write(0, values, 0, values.length));
  }

  @Override
  public byte[] toBytes() {
    return download(memory -> memory.getByteArray(0, (int) size()));
  }

  @Override
  public int[] toInts() {
    requireType(DataType.INT32, DataType.UINT32);
    return download(memory -> memory.getIntArray(0, (int) count));
  }

  @Override
  public long[] toLongs() {
    requireType(DataType.INT64, DataType.UINT64);
    return download(memory -> memory.getLongArray(0, (int) count));
  }

  @Override
  public float[] toFloats() {
    requireType(DataType.FLOAT32);
    return download(memory -> memory.getFloatArray(0, (int) count));
  }

  @Override
  public double[] toDoubles() {
    requireType(DataType.FLOAT64);
    return download(memory -> memory.getDoubleArray(0, (int) count));
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      release();
    }
  }

  private void requireType(DataType... allowed) {
    if (!List.of(allowed).contains(type)) {
      throw new TransportException(
          INVALID_ARGUMENT, "the buffer holds " + type + ", not " + allowed[0]);
    }
  }

  private synchronized void upload(long bytes, Consumer<Pointer> writer) {
    long target = address();
    if (bytes > size()) {
      throw new TransportException(
          INVALID_ARGUMENT, bytes + " bytes do not fit a buffer of " + size());
    }
    if (device.isHost()) {
      writer.accept(new Pointer(target));
      return;
    }
    try (NativeBuffer staged = NativeDevice.HOST.allocate(DataType.UINT8, bytes)) {
      writer.accept(new Pointer(staged.address));
      copyIn(staged.address, bytes);
    }
  }

  private synchronized <T> T download(Function<Pointer, T> reader) {
    long source = address();
    if (size() > MAX_ARRAY_BYTES) {
      throw new TransportException(
          INVALID_ARGUMENT, "a buffer of " + size() + " bytes is too large for an array");
    }
    if (device.isHost()) {
      return reader.apply(new Pointer(source));
    }
    try (NativeBuffer staged = NativeDevice.HOST.allocate(DataType.UINT8, size())) {
      copyOut(staged.address, size());
      return reader.apply(new Pointer(staged.address));
    }
  }
}
