package dev.isorun.internal.transport.collective;

import dev.isorun.internal.transport.device.BuiltInPlatforms;
import dev.isorun.internal.transport.device.NativeDevice;
import dev.isorun.transport.DataType;
import dev.isorun.transport.ReduceOp;
import java.util.List;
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
    if (!library.has(call.operation().label)) {
      return "lacks this operation";
    }
    if (code(call.type()) == NO_SUCH_TYPE
        || BuiltInPlatforms.lacks(device.platform(), call.type())) {
      return "lacks this type";
    }
    return call.touchesHostMemory() ? "needs device memory" : null;
  }

  @Override
  public void run(Call call) {
    device.select();
    library.complete(call.operation().label, enqueue(call), handle);
  }

  @Override
  public void runTogether(List<Call> calls) {
    device.select();
    library.check("GroupStart", library.call("GroupStart"));
    long ended;
    try {
      calls.forEach(call -> library.check(call.operation().label, enqueue(call)));
    } finally {
      // A group left open would swallow this thread's later calls.
      ended = library.call("GroupEnd");
    }
    library.complete("GroupEnd", ended, handle);
  }

  private long enqueue(Call call) {
    String name = call.operation().label;
    long count = call.count();
    long in = call.input().address;
    long out = call.output().address;
    int type = code(call.type());
    long stream = call.stream().handle();
    call.stream().watch(healthCheck);
    return switch (call.operation()) {
      case SEND -> library.call(name, in, count, type, call.peer(), handle, stream);
      case RECV -> library.call(name, out, count, type, call.peer(), handle, stream);
      case ALL_REDUCE, REDUCE_SCATTER ->
          library.call(name, in, out, count, type, code(call.op()), handle, stream);
      case BROADCAST -> library.call(name, in, out, count, type, call.peer(), handle, stream);
      case REDUCE ->
          library.call(name, in, out, count, type, code(call.op()), call.peer(), handle, stream);
      case ALL_GATHER -> library.call(name, in, out, count, type, handle, stream);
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
