package dev.isorun.internal.transport.collective;

import dev.isorun.internal.transport.device.NativeBuffer;
import dev.isorun.internal.transport.device.NativeDevice;
import dev.isorun.internal.transport.ffi.Libc;
import dev.isorun.transport.DataType;
import java.util.ArrayList;
import java.util.List;

/** Host copies of device buffers, for an MPI that need not know the device. They are reused. */
final class Staging implements AutoCloseable {
  private final List<NativeBuffer> copies = new ArrayList<>();
  private int used;

  void reset() {
    used = 0;
  }

  /** Waits for the call's stream, then points its device addresses at host copies. */
  void moveToHost(Call call) {
    call.stream().synchronize();
    NativeBuffer input = call.input().buffer;
    if (input != null && !input.device().isHost()) {
      call.input().address = next(call.input().bytes);
      input.copyOut(call.input().address, call.input().bytes);
    }
    if (call.output().isOn(false)) {
      call.output().address =
          call.output().buffer == input ? call.input().address : next(call.output().bytes);
    }
  }

  void moveBack(Call call) {
    NativeBuffer output = call.output().buffer;
    if (output != null && !output.device().isHost()) {
      output.copyIn(call.output().address, call.output().bytes);
    }
  }

  /** A copy of host memory that may be changed. */
  long copyOf(long address, long bytes) {
    long copy = next(bytes);
    Libc.copy(copy, address, bytes);
    return copy;
  }

  private long next(long bytes) {
    if (used == copies.size()) {
      copies.add(NativeDevice.HOST.allocate(DataType.UINT8, bytes));
    } else if (copies.get(used).size() < bytes) {
      copies.set(used, NativeDevice.HOST.allocate(DataType.UINT8, bytes)).close();
    }
    return copies.get(used++).address();
  }

  @Override
  public void close() {
    copies.forEach(NativeBuffer::close);
  }
}
