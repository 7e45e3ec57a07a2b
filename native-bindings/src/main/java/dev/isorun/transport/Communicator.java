package dev.isorun.transport;

import dev.isorun.internal.transport.collective.Communicators;
import dev.isorun.internal.transport.collective.NcclLibrary;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A set of ranks that exchange buffers, through the vendor's collective library, MPI or both.
 *
 * <p>Counts are in elements. An operation is done once its stream has been synchronized. It runs on
 * the vendor's library if that can do it, else on MPI, else it fails with {@code NOT_SUPPORTED}. So
 * that all ranks choose alike, they must agree on the type, and on host or device memory.
 *
 * <p>Use a communicator from one thread at a time. Its {@code toString} names the version and file
 * of each library behind it.
 */
public interface Communicator extends AutoCloseable {
  /**
   * Joins all the processes that the MPI launcher started. Every one of them must call it.
   *
   * @param device on a GPU, the vendor's library is used too if it works on every rank
   */
  static Communicator mpiWorld(Device device) {
    return Communicators.mpiWorld(device);
  }

  /** Makes the id that one rank hands to all that will {@link #join}. */
  static byte[] uniqueId() {
    return NcclLibrary.of(Platform.current()).uniqueId();
  }

  /** Joins through the vendor's library alone. Blocks until all ranks have called it. */
  static Communicator join(byte[] uniqueId, int size, int rank, Device gpu) {
    return Communicators.join(uniqueId, size, rank, gpu);
  }

  int rank();

  int size();

  /** The names of the active back ends, in the order in which they are tried. */
  List<String> backends();

  void send(Buffer buffer, long count, int peer, DeviceStream stream);

  void recv(Buffer buffer, long count, int peer, DeviceStream stream);

  /** {@code send} and {@code recv} may be the same buffer. */
  void allReduce(Buffer send, Buffer recv, long count, ReduceOp op, DeviceStream stream);

  /** Copies the root's buffer into everyone else's. */
  void broadcast(Buffer buffer, long count, int root, DeviceStream stream);

  /** Only the root needs {@code recv}, which may be {@code send}. */
  void reduce(
      Buffer send, @Nullable Buffer recv, long count, ReduceOp op, int root, DeviceStream stream);

  /** {@code recv} gets {@code count} elements from each rank, in rank order. */
  void allGather(Buffer send, Buffer recv, long count, DeviceStream stream);

  /** {@code send} holds {@code count} elements for each rank, in rank order. */
  void reduceScatter(Buffer send, Buffer recv, long count, ReduceOp op, DeviceStream stream);

  /**
   * Starts the operations that {@code body} calls together, so that sends and receives cannot block
   * each other. If it throws, none of them starts. None may use another's result. Groups may nest.
   */
  void group(Runnable body);

  /**
   * Closes it without waiting for the other ranks, and cancels its queued operations. Use it after
   * a failure, when the others may be in a collective that this rank will never join.
   */
  default void abort() {
    close();
  }

  /** Every rank must call it or {@link #abort}: NCCL and RCCL may wait here for the others. */
  @Override
  void close();
}
