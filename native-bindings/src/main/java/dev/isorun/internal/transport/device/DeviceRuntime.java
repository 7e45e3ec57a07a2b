package dev.isorun.internal.transport.device;

/** Memory and streams of one device. Addresses and stream handles are the runtime's own. */
interface DeviceRuntime {
  /** Makes this the calling thread's device. */
  void select();

  /** Selects the device and creates its context, which the driver's own functions need. */
  default void activate() {}

  /** Zeroed memory. */
  long allocate(long size);

  void free(long address);

  void fill(long address, byte value, long size);

  void copyIn(long address, long hostAddress, long size);

  void copyOut(long hostAddress, long address, long size);

  long createStream();

  /** Whether the stream has unfinished work; false if the runtime cannot tell. */
  default boolean isBusy(long stream) {
    return false;
  }

  void synchronize(long stream);

  void destroyStream(long stream);
}
