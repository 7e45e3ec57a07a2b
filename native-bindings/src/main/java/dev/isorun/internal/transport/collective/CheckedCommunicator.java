package dev.isorun.internal.transport.collective;

import static dev.isorun.transport.TransportException.Status.INVALID_ARGUMENT;
import static dev.isorun.transport.TransportException.Status.INVALID_USAGE;
import static dev.isorun.transport.TransportException.Status.NOT_SUPPORTED;
import static java.util.Objects.requireNonNull;

import dev.isorun.internal.transport.device.NativeBuffer;
import dev.isorun.internal.transport.device.NativeDevice;
import dev.isorun.internal.transport.device.NativeStream;
import dev.isorun.internal.transport.ffi.Cleanup;
import dev.isorun.transport.Buffer;
import dev.isorun.transport.Communicator;
import dev.isorun.transport.DataType;
import dev.isorun.transport.DeviceStream;
import dev.isorun.transport.ReduceOp;
import dev.isorun.transport.TransportException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Checks every argument, then gives the call to the first back end that can run it. */
final class CheckedCommunicator implements Communicator {
  private final int rank;
  private final int size;
  private final NativeDevice device;
  private final List<Backend> backends;

  /** The calls of the open group, which start when it ends. */
  private final List<Call> queued = new ArrayList<>();

  private int groupDepth;
  private boolean closed;

  CheckedCommunicator(int rank, int size, NativeDevice device, List<Backend> backends) {
    this.rank = rank;
    this.size = size;
    this.device = device;
    this.backends = backends;
  }

  @Override
  public int rank() {
    return rank;
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public List<String> backends() {
    return backends.stream().map(Backend::name).toList();
  }

  @Override
  public void send(Buffer buffer, long count, int peer, DeviceStream stream) {
    submit(Operation.SEND, NativeBuffer.of(buffer), null, count, ReduceOp.SUM, peer, stream);
  }

  @Override
  public void recv(Buffer buffer, long count, int peer, DeviceStream stream) {
    submit(Operation.RECV, null, NativeBuffer.of(buffer), count, ReduceOp.SUM, peer, stream);
  }

  @Override
  public void allReduce(Buffer send, Buffer recv, long count, ReduceOp op, DeviceStream stream) {
    submit(
        Operation.ALL_REDUCE, NativeBuffer.of(send), NativeBuffer.of(recv), count, op, 0, stream);
  }

  @Override
  public void broadcast(Buffer buffer, long count, int root, DeviceStream stream) {
    NativeBuffer both = NativeBuffer.of(buffer);
    submit(Operation.BROADCAST, both, both, count, ReduceOp.SUM, root, stream);
  }

  @Override
  public void reduce(
      Buffer send, @Nullable Buffer recv, long count, ReduceOp op, int root, DeviceStream stream) {
    submit(
        Operation.REDUCE,
        NativeBuffer.of(send),
        root == rank ? NativeBuffer.of(recv) : null,
        count,
        op,
        root,
        stream);
  }

  @Override
  public void allGather(Buffer send, Buffer recv, long count, DeviceStream stream) {
    submit(
        Operation.ALL_GATHER,
        NativeBuffer.of(send),
        NativeBuffer.of(recv),
        count,
        ReduceOp.SUM,
        0,
        stream);
  }

  @Override
  public void reduceScatter(
      Buffer send, Buffer recv, long count, ReduceOp op, DeviceStream stream) {
    submit(
        Operation.REDUCE_SCATTER,
        NativeBuffer.of(send),
        NativeBuffer.of(recv),
        count,
        op,
        0,
        stream);
  }

  @Override
  public synchronized void group(Runnable body) {
    requireOpen();
    int before = queued.size();
    boolean keep = false;
    groupDepth++;
    try {
      body.run();
      keep = groupDepth > 1;
      if (!keep) {
        startGroup();
      }
    } finally {
      groupDepth--;
      while (!keep && queued.size() > before) {
        queued.remove(queued.size() - 1).release();
      }
    }
  }

  private void startGroup() {
    requireOpen();
    int unmatched = 0;
    for (Call call : queued) {
      NativeStream.of(call.stream());
      if (call.operation().isPointToPoint() && call.peer() == rank) {
        unmatched += call.operation() == Operation.SEND ? 1 : -1;
      }
    }
    if (unmatched != 0) {
      throw new TransportException(
          INVALID_USAGE,
          "the group's sends to this rank itself and its receives from itself do not pair up");
    }
    for (Backend backend : backends) {
      List<Call> batch = queued.stream().filter(call -> choose(call) == backend).toList();
      if (!batch.isEmpty()) {
        backend.runTogether(batch);
      }
    }
  }

  private synchronized void submit(
      Operation operation,
      @Nullable NativeBuffer input,
      @Nullable NativeBuffer output,
      long count,
      ReduceOp op,
      int peer,
      DeviceStream stream) {
    requireOpen();
    DataType type = requireNonNull(input != null ? input : output).type();
    Call call =
        new Call(
            operation,
            type,
            op,
            count,
            peer,
            NativeStream.of(stream),
            new Call.Side(),
            new Call.Side());
    checkScalars(call);
    checkPair(operation, input, output);
    boolean keep = false;
    try {
      attach(call, call.input(), input, operation == Operation.REDUCE_SCATTER ? size : 1);
      attach(call, call.output(), output, operation == Operation.ALL_GATHER ? size : 1);
      if (count == 0) {
        return;
      }
      Backend backend = choose(call);
      keep = groupDepth > 0;
      if (keep) {
        queued.add(call);
      } else {
        backend.run(call);
      }
    } finally {
      if (!keep) {
        call.release();
      }
    }
  }

  private void checkScalars(Call call) {
    Operation operation = call.operation();
    if (call.count() < 0) {
      throw invalid(operation, "the count is " + call.count());
    }
    if (call.op() == null) {
      throw invalid(operation, "the reduction is null");
    }
    if (call.peer() < 0 || call.peer() >= size) {
      throw invalid(
          operation,
          "%s %d is not among the ranks 0 to %d"
              .formatted(operation.isPointToPoint() ? "peer" : "root", call.peer(), size - 1));
    }
    if (call.stream().device() != device) {
      throw invalid(
          operation,
          "the stream is on " + call.stream().device() + ", the communicator on " + device);
    }
    if (operation.isPointToPoint() && call.peer() == rank && groupDepth == 0 && call.count() > 0) {
      throw new TransportException(
          INVALID_USAGE, operation.label + ": a rank can be its own peer only inside a group");
    }
  }

  private void checkPair(
      Operation operation, @Nullable NativeBuffer input, @Nullable NativeBuffer output) {
    if (input == null || output == null) {
      return;
    }
    if (input.type() != output.type()) {
      throw invalid(operation, "the buffers hold " + input.type() + " and " + output.type());
    }
    // Only the root has a second buffer to reduce into, so a mixed pair could split the ranks
    // between back ends.
    if (input.device() != output.device()) {
      throw invalid(operation, "the buffers are on " + input.device() + " and " + output.device());
    }
    if (input == output
        && (operation == Operation.ALL_GATHER || operation == Operation.REDUCE_SCATTER)) {
      throw invalid(operation, "it needs two different buffers");
    }
  }

  private void attach(Call call, Call.Side side, @Nullable NativeBuffer buffer, int blocks) {
    if (buffer == null) {
      return;
    }
    if (buffer.device() != device && !buffer.device().isHost()) {
      throw invalid(
          call.operation(),
          "the buffer is on " + buffer.device() + ", the communicator on " + device);
    }
    if (call.count() > buffer.count() / blocks) {
      throw invalid(
          call.operation(),
          "%s%d elements do not fit a buffer of %d"
              .formatted(blocks == 1 ? "" : blocks + " x ", call.count(), buffer.count()));
    }

    side.hold(buffer, call.count() * blocks * call.type().bytes());
  }

  private Backend choose(Call call) {
    for (Backend backend : backends) {
      if (backend.obstacle(call) == null) {
        return backend;
      }
    }
    throw new TransportException(
        NOT_SUPPORTED,
        "%s of %s is not supported: %s"
            .formatted(
                call.operation().label,
                call.type(),
                backends.stream()
                    .map(backend -> backend.name() + " " + backend.obstacle(call))
                    .collect(Collectors.joining("; "))));
  }

  private static TransportException invalid(Operation operation, String problem) {
    return new TransportException(INVALID_ARGUMENT, operation.label + ": " + problem);
  }

  private void requireOpen() {
    if (closed) {
      throw new TransportException(INVALID_USAGE, "the communicator is closed");
    }
  }

  @Override
  public String toString() {
    return "rank %d of %d on %s"
        .formatted(
            rank, size, backends.stream().map(Backend::describe).collect(Collectors.joining(", ")));
  }

  @Override
  public synchronized void abort() {
    if (!closed) {
      closed = true;
      Cleanup.all(backends, Backend::abort);
    }
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      Cleanup.all(backends, Backend::close);
    }
  }
}
