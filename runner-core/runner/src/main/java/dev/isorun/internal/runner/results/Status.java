package dev.isorun.internal.runner.results;

import java.util.Set;

/** The verdict on a test. */
public enum Status implements JsonOutput.Keyed {
  PASSED,
  FAILED,
  CRASHED,
  TIMED_OUT,
  SKIPPED,
  FLAKY,
  NOT_RUN;

  /** Those for which {@link #isFailure} holds. */
  public static final Set<Status> FAILURES = Set.of(FAILED, CRASHED, TIMED_OUT);

  public boolean isFailure() {
    return FAILURES.contains(this);
  }
}
