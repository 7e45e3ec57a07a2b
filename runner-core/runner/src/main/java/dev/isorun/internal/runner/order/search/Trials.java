package dev.isorun.internal.runner.order.search;

import java.util.List;

/** The experiments that can be made on one test, the subject. Each takes new JVMs. */
public interface Trials<T> {
  /** Runs these and then the subject, in one JVM. Called from several threads. */
  Result after(List<T> before);

  /** Runs these in one JVM, and then the subject in another. */
  Result apart(List<T> before);

  /**
   * Runs the subject after each of the groups, all in one JVM.
   *
   * @return the index of the first group after which it had this result, or -1
   */
  int sweep(List<List<T>> groups, Result wanted);

  /** False if a {@link #sweep} takes a process for each group, and so should be tried late. */
  default boolean sweepsInOneProcess() {
    return true;
  }

  /** Says what the next trials are for. */
  default void phase(String purpose) {}
}
