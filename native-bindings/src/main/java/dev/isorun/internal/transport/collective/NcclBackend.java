package dev.isorun.internal.transport.collective;

import dev.isorun.internal.transport.device.BuiltInPlatforms;
import dev.isorun.internal.transport.device.NativeDevice;
import dev.isorun.internal.transport.ffi.NativeFunction;
import dev.isorun.transport.DataType;
import dev.isorun.transport.ReduceOp;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A communicator of the NCCL family. Calls only queue work on their stream. */
final class NcclBackend implements Backend {
  static final int NO_SUCH_TYPE = -1;

  private final NcclLibrary library;
  private final NativeDevice device;
  private final long handle;
  private final Runnable healthCheck = this::checkHealth;
  private boolean closed;

  NcclBackend(NcclLibrary library, NativeDevice device, byte[] id, int size, int rank) {
    this.library = library;
    this.device = device;
    device.select();
    handle = library.initRank(id, size, rank);
  }

  static int code(DataType type) {
    return switch (type) {
      case INT8 -> 0;
      case UINT8 -> 1;
      case INT32 -> 2;
      case UINT32 -> 3;
      case INT64 -> 4;
      case UINT64 -> 5;
      case FLOAT16 -> 6;
      case FLOAT32 -> 7;
      case FLOAT64 -> 8;
      case BFLOAT16 -> 9;
      case INT16, UINT16 -> NO_SUCH_TYPE;
    };
  }

  static int code(ReduceOp op) {
    return switch (op) {
      case SUM -> 0;
      case PROD -> 1;
      case MAX -> 2;
      case MIN -> 3;
      case AVG -> 4;
    };
  }

  @Override
  public String name() {
    return library.name();
  }

  @Override
  public @Nullable String obstacle(Call call) {
    if (library.function(call.operation) == null) {
      return "lacks this operation";
    }
    if (code(call.type) == NO_SUCH_TYPE || BuiltInPlatforms.lacks(device.platform(), call.type)) {
      return "lacks this type";
    }
    return call.touchesHostMemory() ? "needs device memory" : null;
  }

  @Override
  public void run(Call call) {
    device.select();
    library.complete(call.operation.label, enqueue(call), handle);
  }

  @Override
  public void runTogether(List<Call> calls) {
    device.select();
    library.check("GroupStart", library.groupStart.call());
    long ended;
    try {
      for (int i = 0; i < calls.size(); i++) {
        library.check(calls.get(i).operation.label, enqueue(calls.get(i)));
      }
    } finally {
      // A group left open would swallow this thread's later calls.
      ended = library.groupEnd.call();
    }
    library.complete("GroupEnd", ended, handle);
  }

  private long enqueue(Call call) {
    NativeFunction function = Objects.requireNonNull(library.function(call.operation));
    long in = call.input.address;
    long out = call.output.address;
    int type = code(call.type);
    long stream = call.stream().handle();
    call.stream().watch(healthCheck);
    return switch (call.operation) {
      case SEND -> function.call(in, call.count, type, call.peer, handle, stream);
      case RECV -> function.call(out, call.count, type, call.peer, handle, stream);
      case ALL_REDUCE, REDUCE_SCATTER ->
          function.call(in, out, call.count, type, code(call.op), handle, stream);
      case BROADCAST -> function.call(in, out, call.count, type, call.peer, handle, stream);
      case REDUCE ->
          function.call(in, out, call.count, type, code(call.op), call.peer, handle, stream);
      case ALL_GATHER -> function.call(in, out, call.count, type, handle, stream);
    };
  }

  /** Called by any thread that waits for a stream, so it must not meet a freed handle. */
  private synchronized void checkHealth() {
    if (!closed) {
      library.checkState(handle);
    }
  }

  @Override
  public String describe() {
    return library.describe();
  }

  @Override
  public synchronized void abort() {
    closed = true;
    device.select();
    library.abort(handle);
  }

  @Override
  public synchronized void close() {
    closed = true;
    device.select();
    library.destroy(handle);
  }
}
