package dev.isorun.api;

import dev.isorun.internal.api.JoinedRank;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One JVM of a test that has several. Every rank has to make the same collective calls in the same
 * order. Once another rank has failed, crashed or skipped, they end this rank's test as skipped.
 *
 * <p>Only isorun implements this interface, and may add methods to it.
 */
public interface Rank {
  /**
   * This JVM's rank, for code that is not handed one, such as a program's main method.
   *
   * @throws IllegalStateException if the JVM was not started as a rank
   */
  static Rank current() {
    return JoinedRank.current();
  }

  /** From 0. */
  int index();

  /** The number of ranks. */
  int size();

  /** Its place among the ranks on its node, from 0. */
  int localIndex();

  /** The number of nodes that have a rank. */
  int nodes();

  /**
   * The MPI that started the ranks: {@code openmpi} or {@code mpich}, or under Slurm its plugin,
   * such as {@code pmix}. Empty where {@code MPI_Init} would find no other rank.
   */
  Optional<String> mpi();

  /** Returns when every rank has called it. */
  void barrier();

  /** Returns the root's value on every rank. The others' is ignored, and may be null. */
  <T extends Serializable> T broadcast(int root, @Nullable T value);

  /** Returns every rank's value, by rank. */
  <T extends Serializable> List<T> allGather(T value);

  /**
   * Closes the resource when the test is over, however it ends, and before those deferred earlier.
   * If closing throws, the test fails. In a program, that happens as the JVM exits.
   *
   * @return the resource
   */
  <T extends AutoCloseable> T defer(T resource);
}
