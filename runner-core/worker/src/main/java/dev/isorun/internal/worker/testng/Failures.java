package dev.isorun.internal.worker.testng;

import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.TestExecutionResult;

/** Collects the failures of set-up methods, which become the result of a class or of the engine. */
final class Failures {
  private @Nullable Throwable first;

  void add(@Nullable Throwable failure) {
    if (first == null) {
      first = failure == null ? new AssertionError("a configuration method failed") : failure;
    } else if (failure != null && failure != first) {
      first.addSuppressed(failure);
    }
  }

  /** The result so far. Collecting then starts anew. */
  TestExecutionResult take() {
    Throwable failure = first;
    first = null;
    return failure == null ? TestExecutionResult.successful() : TestExecutionResult.failed(failure);
  }
}
