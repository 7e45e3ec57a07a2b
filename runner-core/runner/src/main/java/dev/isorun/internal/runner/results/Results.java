package dev.isorun.internal.runner.results;

import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** The results of a run. Tests are read from disk one at a time: they may not fit in memory. */
public interface Results {
  RunInfo run();

  Summary summary();

  /** Visits the tests in the order of their ids. May be called any number of times. */
  void forEachTest(Consumer<TestResult> visitor);

  /** Visits only the tests that have one of these statuses. */
  default void forEachTest(Set<Status> statuses, Consumer<TestResult> visitor) {
    forEachTest(
        test -> {
          if (statuses.contains(test.status())) {
            visitor.accept(test);
          }
        });
  }

  /** False only if no test has a cell, which saves a pass over all of them. */
  default boolean mayHaveMatrix() {
    return true;
  }

  List<ForkRecord> forks();
}
