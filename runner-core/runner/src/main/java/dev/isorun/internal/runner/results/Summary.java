package dev.isorun.internal.runner.results;

import java.util.Map;

/**
 * How many tests have each status.
 *
 * @param reused how many of the passed ones were not run
 */
public record Summary(
    int total,
    int passed,
    int failed,
    int crashed,
    int timedOut,
    int skipped,
    int flaky,
    int notRun,
    int reused) {

  public static Summary of(Map<Status, Integer> counts, int reused) {
    return new Summary(
        counts.values().stream().mapToInt(Integer::intValue).sum(),
        counts.getOrDefault(Status.PASSED, 0),
        counts.getOrDefault(Status.FAILED, 0),
        counts.getOrDefault(Status.CRASHED, 0),
        counts.getOrDefault(Status.TIMED_OUT, 0),
        counts.getOrDefault(Status.SKIPPED, 0),
        counts.getOrDefault(Status.FLAKY, 0),
        counts.getOrDefault(Status.NOT_RUN, 0),
        reused);
  }

  public int count(Status status) {
    return switch (status) {
      case PASSED -> passed;
      case FAILED -> failed;
      case CRASHED -> crashed;
      case TIMED_OUT -> timedOut;
      case SKIPPED -> skipped;
      case FLAKY -> flaky;
      case NOT_RUN -> notRun;
    };
  }

  /** Tests that failed, crashed or timed out. */
  public int failures() {
    return failed + crashed + timedOut;
  }
}
