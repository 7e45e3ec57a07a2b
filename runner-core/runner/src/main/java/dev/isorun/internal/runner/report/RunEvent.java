package dev.isorun.internal.runner.report;

import dev.isorun.internal.runner.results.ForkRecord;
import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.results.RunInfo;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.results.TestResult;
import org.jspecify.annotations.Nullable;

/** A fact about a run in progress. Reporters get all of them in one order, on one thread. */
public sealed interface RunEvent
    permits RunEvent.RunStarted,
        RunEvent.TestStarted,
        RunEvent.TestSlow,
        RunEvent.TestFinished,
        RunEvent.ForkFinished,
        RunEvent.RunFinished,
        SearchEvent {
  /** The plan is made. {@code tests} counts a parameterized or dynamic test once. */
  record RunStarted(RunInfo run, int tests, int forks) implements RunEvent {}

  record TestStarted(String id) implements RunEvent {}

  /** The test is still running. */
  record TestSlow(String id, long elapsedMs) implements RunEvent {}

  /**
   * A test has a result. It can come again for the same id, and then replaces the earlier one:
   * after a retry, or when the test's class or JVM failed afterwards.
   *
   * @param replaced the status of the result that this one replaces
   */
  record TestFinished(TestResult result, @Nullable Status replaced) implements RunEvent {}

  /** A fork has ended; {@code done} of {@code planned} forks are over. */
  record ForkFinished(int index, ForkRecord fork, int done, int planned) implements RunEvent {}

  /** The last event, also after an interrupt. */
  record RunFinished(Results results) implements RunEvent {}
}
