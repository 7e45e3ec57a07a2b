package dev.isorun.internal.transport.device;

import dev.isorun.internal.transport.ffi.Libc;

/** The CPU as a device. It has no queue, so its streams have nothing to wait for. */
final class HostRuntime implements DeviceRuntime {
  @Override
  public void select() {}

  @Override
  public long allocate(long size) {
    return Libc.allocate(size);
  }

  @Override
  public void free(long address) {
    Libc.free(address);
  }

  @Override
  public void fill(long address, byte value, long size) {
    Libc.fill(address, value, size);
  }

  @Override
  public void copyIn(long address, long hostAddress, long size) {
    Libc.copy(address, hostAddress, size);
  }

  @Override
  public void copyOut(long hostAddress, long address, long size) {
    Libc.copy(hostAddress, address, size);
  }

  @Override
  public long createStream() {
    return 0;
  }

  @Override
  public void synchronize(long stream) {}

  @Override
  public void destroyStream(long stream) {}
}
