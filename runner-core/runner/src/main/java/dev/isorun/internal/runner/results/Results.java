package dev.isorun.internal.runner.results;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The results of a run. Tests are read from disk one at a time: they may not fit in memory. */
public interface Results {
  RunInfo run();

  Summary summary();

  /** The tests in the order of their ids. Each is read only as the stream gets to it. */
  Stream<TestResult> tests();

  Optional<TestResult> find(String id);

  default void forEachTest(Consumer<TestResult> visitor) {
    tests().forEach(visitor);
  }

  /** Visits only the tests that have one of these statuses. */
  default void forEachTest(Set<Status> statuses, Consumer<TestResult> visitor) {
    first(Integer.MAX_VALUE, statuses).forEach(visitor);
  }

  /**
   * The first tests that have one of these statuses. Each is read only as the stream gets to it.
   */
  Stream<TestResult> first(int most, Set<Status> statuses);

  /** False only if no test has a cell, which saves a pass over all of them. */
  boolean mayHaveMatrix();

  List<ForkRecord> forks();
}
