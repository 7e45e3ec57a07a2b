package dev.isorun.transport;

/**
 * Typed native memory on the host or on a GPU, zeroed at first.
 *
 * <p>Arrays are copied to and from its start. Bytes fit any type; other arrays must match it.
 */
public interface Buffer extends AutoCloseable {
  DataType type();

  /** The number of elements. */
  long count();

  /** The address, to hand to a kernel or another library. Valid until {@link #close}. */
  long address();

  /** Sets every byte. */
  void fill(byte value);

  void write(byte[] values);

  void write(int[] values);

  void write(long[] values);

  void write(float[] values);

  void write(double[] values);

  byte[] toBytes();

  int[] toInts();

  long[] toLongs();

  float[] toFloats();

  double[] toDoubles();

  /** Frees the memory, as soon as no transport has it registered. */
  @Override
  void close();
}
