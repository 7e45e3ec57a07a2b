package dev.isorun.internal.runner.select;

import dev.isorun.internal.fork.model.TestInfo;
import org.jspecify.annotations.Nullable;

/** The part of a selection that can be applied only to tests that have run. Thread-safe. */
public interface LateSelection {
  LateSelection ALL = new LateSelection() {};

  /** Whether a test that discovery could not see is wanted. It has to run with its neighbours. */
  default boolean takes(TestInfo test, IdScope scope) {
    return true;
  }

  /** Which invocation had this id in the run that is being repeated; null if that is not known. */
  default @Nullable String recordedInvocation(String id) {
    return null;
  }
}
