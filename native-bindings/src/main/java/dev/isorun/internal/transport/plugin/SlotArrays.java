package dev.isorun.internal.transport.plugin;

import dev.isorun.internal.transport.ffi.Block;
import dev.isorun.internal.transport.net.BaseTransport;
import dev.isorun.internal.transport.net.NetRegion;
import dev.isorun.transport.NetTransport.Slot;

/** The parallel C arrays in which a plugin takes a receive's slots, and one output word. */
final class SlotArrays implements AutoCloseable {
  private static final int ARRAY = BaseTransport.MAX_SLOTS * Long.BYTES;
  private static final int DATA = 0;
  private static final int LONG_SIZES = ARRAY;
  private static final int INT_SIZES = 2 * ARRAY;
  private static final int TAGS = 3 * ARRAY;
  private static final int HANDLES = 4 * ARRAY;
  private static final int PROFILER_HANDLES = 5 * ARRAY;
  private static final int OUTPUT = 6 * ARRAY;

  private final Block block = Block.allocate(OUTPUT + Long.BYTES);

  void set(int index, Slot slot, int size) {
    NetRegion region = NetRegion.of(slot);
    block
        .putLong(DATA + index * Long.BYTES, region.address() + slot.offset())
        .putLong(LONG_SIZES + index * Long.BYTES, size)
        .putInt(TAGS + index * Integer.BYTES, slot.tag())
        .putLong(HANDLES + index * Long.BYTES, region.registration().handle());
    setSize(index, size);
  }

  void setSize(int index, int size) {
    block.putInt(INT_SIZES + index * Integer.BYTES, size);
  }

  int size(int index) {
    return block.getInt(INT_SIZES + index * Integer.BYTES);
  }

  /** Returns the output's address. It must start as 0: to irecv, 1 means "no completion needed". */
  long clearOutput() {
    return block.putLong(OUTPUT, 0).address() + OUTPUT;
  }

  long output() {
    return block.getLong(OUTPUT);
  }

  long data() {
    return block.address() + DATA;
  }

  long longSizes() {
    return block.address() + LONG_SIZES;
  }

  long intSizes() {
    return block.address() + INT_SIZES;
  }

  long tags() {
    return block.address() + TAGS;
  }

  long handles() {
    return block.address() + HANDLES;
  }

  long profilers() {
    return block.address() + PROFILER_HANDLES;
  }

  @Override
  public void close() {
    block.close();
  }
}
