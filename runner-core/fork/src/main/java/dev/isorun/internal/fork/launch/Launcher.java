package dev.isorun.internal.fork.launch;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.jvm.Environment;
import dev.isorun.internal.fork.model.GpuVisibility;
import dev.isorun.internal.fork.process.Fork;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.ForkHost;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reserves nodes for the processes of a test: on this machine, through {@code mpirun} or on Slurm.
 */
public interface Launcher {
  /**
   * What a test asks for.
   *
   * @param gpusEach those that the launcher itself has to provide for each process
   */
  record Request(
      int processes, int leastNodes, int mostNodes, int gpusEach, GpuVisibility visibility) {}

  /** The nodes reserved for one test. Each process can be started once. Closing releases them. */
  interface Allocation extends AutoCloseable {
    /** The node of each process. */
    List<String> nodes();

    /** Whether any process is on another host than this JVM. */
    boolean isRemote();

    Fork start(
        int index, ForkHost watcher, List<String> command, Environment environment, ForkFiles files)
        throws IOException;

    /** Whether the launcher took this process down, rather than the process ending by itself. */
    default boolean wasCut(int index) {
      return false;
    }

    /** Ends all processes that their own {@link Fork} cannot reach. */
    default void end() {}

    @Override
    default void close() {}
  }

  /**
   * Waits until the nodes are reserved.
   *
   * @return null if the run was cancelled meanwhile
   * @throws SetupException if the launcher fails
   */
  @Nullable Allocation allocate(ForkHost host, Request request, ForkFiles files) throws IOException;

  /** The most nodes that it could ever give. */
  int mostNodes();

  /** How its processes can start MPI, such as {@code openmpi}; null if they cannot. */
  default @Nullable String mpi() {
    return null;
  }

  /** The installation whose {@code lib} has the MPI library that fits it; null if not known. */
  default @Nullable Path mpiHome() {
    return null;
  }

  /** Whether it has GPUs of its own to hand out. */
  default boolean providesGpus() {
    return false;
  }

  /** How many of those it could ever give on so many nodes, to processes that take {@code each}. */
  default int mostGpus(int onNodes, int each) {
    return 0;
  }
}
