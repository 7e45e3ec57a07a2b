package dev.isorun.internal.runner.order.search;

import java.util.List;

/** The experiments that can be made on one test, the subject. Each takes new JVMs. */
public interface Trials<T> {
  /** Runs these and then the subject, in one JVM. Called from several threads. */
  Result after(List<T> before);

  /** The same, with other identity hash codes. Each number gives its own, and 0 the usual ones. */
  Result after(List<T> before, int hashes);

  /** What to run before the subject so that it runs twice. Empty if it cannot. */
  List<T> itself();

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

  /** From now on, starts JVMs as {@code repro} does: a clone has other identity hash codes. */
  default void startAsReproDoes() {}

  /** Says what the next trials are for. */
  default void phase(String purpose) {}
}
