package dev.isorun.internal.runner.results;

import java.util.List;
import java.util.function.Consumer;

/** The results of a run. Tests are read from disk one at a time: they may not fit in memory. */
public interface Results {
  RunInfo run();

  Summary summary();

  /** Visits the tests in the order of their ids. May be called any number of times. */
  void forEachTest(Consumer<TestResult> visitor);

  List<ForkRecord> forks();
}
