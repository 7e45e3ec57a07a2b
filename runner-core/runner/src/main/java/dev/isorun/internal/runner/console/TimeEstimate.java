package dev.isorun.internal.runner.console;

import java.time.Duration;
import java.util.Optional;

/** Estimates the rest of a run from the rate at which its forks have ended. */
final class TimeEstimate {
  private static final long LEAST_SAMPLE_MS = 3000;
  private static final long REPORT_EVERY_MS = 10_000;

  private long firstMs = -1;
  private long latestMs;
  private long reportedMs;
  private int done;

  /** {@code atMs} counts from the start of the run. The first fork also paid for the warm-up. */
  void forkEnded(long atMs, int forksDone) {
    if (firstMs < 0) {
      firstMs = atMs;
      reportedMs = atMs;
    }
    latestMs = Math.max(latestMs, atMs);
    done = forksDone;
  }

  /** In whole seconds; empty until enough has been seen. */
  Optional<Duration> remaining(int planned) {
    if (done < 2 || done >= planned || latestMs - firstMs < LEAST_SAMPLE_MS) {
      return Optional.empty();
    }
    long millis = (latestMs - firstMs) * (planned - done) / (done - 1);
    return Optional.of(Duration.ofSeconds(1 + millis / 1000));
  }

  /** Whether a log that cannot redraw a line should get another; if so, that is noted. */
  boolean isDue() {
    boolean due = latestMs - reportedMs >= REPORT_EVERY_MS;
    reportedMs = due ? latestMs : reportedMs;
    return due;
  }
}
