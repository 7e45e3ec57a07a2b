package dev.isorun.internal.transport.collective;

import dev.isorun.internal.transport.ffi.Block;
import dev.isorun.internal.transport.ffi.NativeFunction;
import dev.isorun.transport.DataType;
import dev.isorun.transport.ReduceOp;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A copy of MPI's world. Calls block, and device buffers pass through host memory. */
final class MpiBackend implements Backend {
  private static final int TAG = 0;

  final int rank;
  final int size;
  private final MpiSession session;
  private final MpiLibrary library;
  private final long handle;

  /** The most elements in one MPI call, whose counts are {@code int}. */
  private final int chunk;

  private final Map<Operation, NativeFunction> functions = new EnumMap<>(Operation.class);
  private final NativeFunction isend;
  private final NativeFunction irecv;
  private final NativeFunction wait;
  private final Staging staging = new Staging();
  private final Block request = Block.allocate(Long.BYTES);
  private long[] pending = new long[8];
  private int pendingCount;

  MpiBackend(MpiSession session, int chunk) {
    this.session = session;
    this.chunk = chunk;
    library = session.library;
    for (Operation operation : Operation.values()) {
      functions.put(operation, library.function(symbol(operation)));
    }
    isend = library.function("MPI_Isend");
    irecv = library.function("MPI_Irecv");
    wait = library.function("MPI_Wait");
    handle = session.openCommunicator();
    rank = library.query("MPI_Comm_rank", handle);
    size = library.query("MPI_Comm_size", handle);
  }

  private static String symbol(Operation operation) {
    return switch (operation) {
      case SEND -> "MPI_Send";
      case RECV -> "MPI_Recv";
      case ALL_REDUCE -> "MPI_Allreduce";
      case BROADCAST -> "MPI_Bcast";
      case REDUCE -> "MPI_Reduce";
      case ALL_GATHER -> "MPI_Allgather";
      case REDUCE_SCATTER -> "MPI_Reduce_scatter_block";
    };
  }

  @Override
  public String name() {
    return library.flavor.label();
  }

  @Override
  public @Nullable String obstacle(Call call) {
    if (call.operation.reduces()
        && (call.type == DataType.FLOAT16 || call.type == DataType.BFLOAT16)) {
      return "cannot reduce this type";
    }
    boolean perRank =
        call.operation == Operation.ALL_GATHER || call.operation == Operation.REDUCE_SCATTER;
    return perRank && call.count > chunk / size
        ? "cannot split this operation, and the count is too large for one call"
        : null;
  }

  @Override
  public void run(Call call) {
    staging.reset();
    staging.moveToHost(call);
    execute(call, false);
    staging.moveBack(call);
  }

  @Override
  public void runTogether(List<Call> calls) {
    staging.reset();
    for (int i = 0; i < calls.size(); i++) {
      staging.moveToHost(calls.get(i));
    }
    int failure;
    try {
      // Sends and receives first: a peer may need one before it reaches a collective.
      executeAll(calls, true);
      executeAll(calls, false);
    } finally {
      // Also after an error, because MPI uses the buffers until then.
      failure = awaitPending();
    }
    library.check("MPI_Wait", failure);
    for (int i = 0; i < calls.size(); i++) {
      staging.moveBack(calls.get(i));
    }
  }

  private void executeAll(List<Call> calls, boolean pointToPoint) {
    for (int i = 0; i < calls.size(); i++) {
      if (calls.get(i).operation.isPointToPoint() == pointToPoint) {
        execute(calls.get(i), pointToPoint);
      }
    }
  }

  private void execute(Call call, boolean post) {
    DataType type = typeForMpi(call);
    if (type != call.type) {
      call.input.address = staging.copyOf(call.input.address, call.input.bytes);
      HostMath.flipTopBits(call.input.address, call.input.bytes / type.bytes(), type);
    }
    for (long done = 0; done < call.count; done += chunk) {
      long offset = done * call.type.bytes();
      long in = call.input.address + offset;
      long out = call.output.buffer == null ? 0 : call.output.address + offset;
      int count = (int) Math.min(chunk, call.count - done);
      if (post) {
        post(call, call.operation == Operation.SEND ? in : out, count);
      } else {
        library.check(
            symbol(call.operation),
            invoke(call, library.handle(MpiHandle.of(type)), in, out, count));
      }
    }
    if (call.op == ReduceOp.AVG && call.output.buffer != null) {
      HostMath.divide(call.output.address, call.count, type, size);
    } else if (type != call.type && call.output.buffer != null) {
      HostMath.flipTopBits(call.output.address, call.count, type);
    }
  }

  /**
   * MPICH 4.0 compares unsigned integers as signed, so it is given signed ones in the same order.
   */
  private DataType typeForMpi(Call call) {
    if (library.flavor != MpiFlavor.MPICH || (call.op != ReduceOp.MAX && call.op != ReduceOp.MIN)) {
      return call.type;
    }
    return switch (call.type) {
      case UINT8 -> DataType.INT8;
      case UINT16 -> DataType.INT16;
      case UINT32 -> DataType.INT32;
      case UINT64 -> DataType.INT64;
      default -> call.type;
    };
  }

  private long invoke(Call call, long type, long in, long out, int count) {
    NativeFunction function = Objects.requireNonNull(functions.get(call.operation));
    long op = library.handle(MpiHandle.of(call.op));
    long source = in == out ? library.flavor.inPlace : in;
    return switch (call.operation) {
      case SEND -> function.call(in, count, type, call.peer, TAG, handle);
      case RECV ->
          function.call(out, count, type, call.peer, TAG, handle, library.flavor.statusIgnore);
      case ALL_REDUCE, REDUCE_SCATTER -> function.call(source, out, count, type, op, handle);
      case BROADCAST -> function.call(out, count, type, call.peer, handle);
      case REDUCE -> function.call(source, out, count, type, op, call.peer, handle);
      case ALL_GATHER -> function.call(in, count, type, out, count, type, handle);
    };
  }

  private void post(Call call, long address, int count) {
    boolean sending = call.operation == Operation.SEND;
    long type = library.handle(MpiHandle.of(call.type));
    library.check(
        sending ? "MPI_Isend" : "MPI_Irecv",
        (sending ? isend : irecv)
            .call(address, count, type, call.peer, TAG, handle, request.address()));
    if (pendingCount == pending.length) {
      pending = Arrays.copyOf(pending, 2 * pendingCount);
    }
    pending[pendingCount++] = request.getLong(0);
  }

  /** Returns the first error code, or 0. */
  private int awaitPending() {
    int failure = 0;
    for (int i = 0; i < pendingCount; i++) {
      int result =
          (int) wait.call(request.putLong(0, pending[i]).address(), library.flavor.statusIgnore);
      failure = failure == 0 ? result : failure;
    }
    pendingCount = 0;
    return failure;
  }

  /** Whether every rank says yes. */
  boolean allAgree(boolean yes) {
    try (Block vote = Block.allocate(Integer.BYTES).putInt(0, yes ? 1 : 0)) {
      library.check(
          "MPI_Allreduce",
          library
              .function("MPI_Allreduce")
              .call(
                  library.flavor.inPlace,
                  vote.address(),
                  1,
                  library.handle(MpiHandle.INT32_T),
                  library.handle(MpiHandle.MIN),
                  handle));
      return vote.getInt(0) == 1;
    }
  }

  byte[] fromRankZero(byte[] bytes) {
    try (Block shared = Block.allocate(bytes.length).putBytes(0, bytes)) {
      library.check(
          "MPI_Bcast",
          library
              .function("MPI_Bcast")
              .call(shared.address(), bytes.length, library.handle(MpiHandle.UINT8_T), 0, handle));
      return shared.getBytes(0, bytes.length);
    }
  }

  @Override
  public String describe() {
    return "%s %s (%s)".formatted(name(), library.version(), library.file());
  }

  /** Leaves the communicator open, so that the process exits without waiting in MPI_Finalize. */
  @Override
  public void abort() {
    staging.close();
    request.close();
  }

  @Override
  public void close() {
    staging.close();
    request.close();
    session.closeCommunicator(handle);
  }
}
