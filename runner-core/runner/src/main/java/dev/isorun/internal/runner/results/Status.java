package dev.isorun.internal.runner.results;

import java.util.Set;

/** The verdict on a test. */
public enum Status implements JsonOutput.Keyed {
  PASSED("passed"),
  FAILED("failed"),
  CRASHED("crashed"),
  TIMED_OUT("timedOut"),
  SKIPPED("skipped"),
  FLAKY("flaky"),
  NOT_RUN("notRun");

  /** Those for which {@link #isFailure} holds. */
  public static final Set<Status> FAILURES = Set.of(FAILED, CRASHED, TIMED_OUT);

  private final String key;

  Status(String key) {
    this.key = key;
  }

  @Override
  public String key() {
    return key;
  }

  public boolean isFailure() {
    return FAILURES.contains(this);
  }
}
