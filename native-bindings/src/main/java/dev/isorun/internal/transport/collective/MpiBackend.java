package dev.isorun.internal.transport.collective;

import dev.isorun.internal.transport.ffi.Block;
import dev.isorun.internal.transport.ffi.NativeFunction;
import dev.isorun.transport.DataType;
import dev.isorun.transport.ReduceOp;
import java.util.ArrayList;
import java.util.List;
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

  private final Staging staging = new Staging();

  /** The requests of the sends and receives that a group has started. */
  private final List<Long> pending = new ArrayList<>();

  MpiBackend(MpiSession session, int chunk) {
    this.session = session;
    this.chunk = chunk;
    library = session.library;

    handle = session.openCommunicator();
    rank = library.query("MPI_Comm_rank", handle);
    size = library.query("MPI_Comm_size", handle);
  }

  @Override
  public String name() {
    return library.flavor.label();
  }

  @Override
  public @Nullable String obstacle(Call call) {
    if (call.operation().reduces()
        && (call.type() == DataType.FLOAT16 || call.type() == DataType.BFLOAT16)) {
      return "cannot reduce this type";
    }
    boolean perRank =
        call.operation() == Operation.ALL_GATHER || call.operation() == Operation.REDUCE_SCATTER;
    return perRank && call.count() > chunk / size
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
    calls.forEach(staging::moveToHost);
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
    calls.forEach(staging::moveBack);
  }

  private void executeAll(List<Call> calls, boolean pointToPoint) {
    for (Call call : calls) {
      if (call.operation().isPointToPoint() == pointToPoint) {
        execute(call, pointToPoint);
      }
    }
  }

  private void execute(Call call, boolean post) {
    DataType type = typeForMpi(call);
    if (type != call.type()) {
      call.input().address = staging.copyOf(call.input().address, call.input().bytes);
      HostMath.flipTopBits(call.input().address, call.input().bytes / type.bytes(), type);
    }
    for (long done = 0; done < call.count(); done += chunk) {
      long offset = done * call.type().bytes();
      long in = call.input().address + offset;
      long out = call.output().buffer == null ? 0 : call.output().address + offset;
      int count = (int) Math.min(chunk, call.count() - done);
      if (post) {
        post(call, call.operation() == Operation.SEND ? in : out, count);
      } else {
        invoke(call, library.handle(MpiHandle.of(type)), in, out, count);
      }
    }
    if (call.op() == ReduceOp.AVG && call.output().buffer != null) {
      HostMath.divide(call.output().address, call.count(), type, size);
    } else if (type != call.type() && call.output().buffer != null) {
      HostMath.flipTopBits(call.output().address, call.count(), type);
    }
  }

  /**
   * MPICH 4.0 compares unsigned integers as signed, so it is given signed ones in the same order.
   */
  private DataType typeForMpi(Call call) {
    if (library.flavor != MpiFlavor.MPICH
        || (call.op() != ReduceOp.MAX && call.op() != ReduceOp.MIN)) {
      return call.type();
    }
    return switch (call.type()) {
      case UINT8 -> DataType.INT8;
      case UINT16 -> DataType.INT16;
      case UINT32 -> DataType.INT32;
      case UINT64 -> DataType.INT64;
      default -> call.type();
    };
  }

  private void invoke(Call call, long type, long in, long out, int count) {
    long op = library.handle(MpiHandle.of(call.op()));
    long source = in == out ? library.flavor.inPlace : in;
    long noStatus = library.flavor.statusIgnore;
    int peer = call.peer();
    switch (call.operation()) {
      case SEND -> library.call("MPI_Send", in, count, type, peer, TAG, handle);
      case RECV -> library.call("MPI_Recv", out, count, type, peer, TAG, handle, noStatus);
      case ALL_REDUCE -> library.call("MPI_Allreduce", source, out, count, type, op, handle);
      case BROADCAST -> library.call("MPI_Bcast", out, count, type, peer, handle);
      case REDUCE -> library.call("MPI_Reduce", source, out, count, type, op, peer, handle);
      case ALL_GATHER -> library.call("MPI_Allgather", in, count, type, out, count, type, handle);
      case REDUCE_SCATTER ->
          library.call("MPI_Reduce_scatter_block", source, out, count, type, op, handle);
    }
  }

  private void post(Call call, long address, int count) {
    String function = call.operation() == Operation.SEND ? "MPI_Isend" : "MPI_Irecv";
    long type = library.handle(MpiHandle.of(call.type()));
    pending.add(
        Block.output(
            out -> library.call(function, address, count, type, call.peer(), TAG, handle, out)));
  }

  /** Returns the first error code, or 0. */
  private int awaitPending() {
    NativeFunction wait = library.function("MPI_Wait");
    int failure = 0;
    try (Block request = Block.allocate(Long.BYTES)) {
      for (long each : pending) {
        request.putLong(0, each);
        int result = (int) wait.call(request.address(), library.flavor.statusIgnore);
        failure = failure == 0 ? result : failure;
      }
    }
    pending.clear();
    return failure;
  }

  /** Whether every rank says yes. */
  boolean allAgree(boolean yes) {
    try (Block vote = Block.allocate(Integer.BYTES).putInt(0, yes ? 1 : 0)) {
      long type = library.handle(MpiHandle.INT32_T);
      long min = library.handle(MpiHandle.MIN);
      library.call("MPI_Allreduce", library.flavor.inPlace, vote.address(), 1, type, min, handle);
      return vote.getInt(0) == 1;
    }
  }

  byte[] fromRankZero(byte[] bytes) {
    try (Block shared = Block.allocate(bytes.length).putBytes(0, bytes)) {
      long type = library.handle(MpiHandle.UINT8_T);
      library.call("MPI_Bcast", shared.address(), bytes.length, type, 0, handle);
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
  }

  @Override
  public void close() {
    staging.close();

    session.closeCommunicator(handle);
  }
}
