package dev.isorun.internal.runner.results;

import com.fasterxml.jackson.annotation.JsonValue;

/** The verdict on a test. */
public enum Status {
  PASSED("passed"),
  FAILED("failed"),
  CRASHED("crashed"),
  TIMED_OUT("timedOut"),
  SKIPPED("skipped"),
  FLAKY("flaky"),
  NOT_RUN("notRun");

  private final String key;

  Status(String key) {
    this.key = key;
  }

  /** The name in JSON. */
  @JsonValue
  public String key() {
    return key;
  }

  public boolean isFailure() {
    return this == FAILED || this == CRASHED || this == TIMED_OUT;
  }
}
