package dev.isorun.internal.runner.report;

import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.results.RunVerdict;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.results.Summary;
import java.util.Locale;
import java.util.StringJoiner;

/** Statuses in words. */
public final class StatusText {
  private StatusText() {}

  public static String of(Status status) {
    return switch (status) {
      case TIMED_OUT -> "timed out";
      case NOT_RUN -> "not run";
      case PASSED, FAILED, CRASHED, SKIPPED, FLAKY -> status.key();
    };
  }

  /** As in {@code 1 fork} and {@code 2 forks}. */
  public static String count(int number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  /** One word for a run. */
  static String verdict(Results results) {
    return RunVerdict.of(results).kind().name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }

  /** As in {@code 5 tests: 4 passed, 1 timed out}. */
  public static String of(Summary summary) {
    String total = count(summary.total(), "test");
    return summary.total() == 0 ? total : total + ": " + counts(summary);
  }

  /** To follow the number of passes. */
  public static String ofReused(Summary summary) {
    return summary.reused() == 0 ? "" : " (" + summary.reused() + " reused)";
  }

  static String counts(Summary summary) {
    StringJoiner counts = new StringJoiner(", ");
    for (Status status : Status.values()) {
      if (summary.count(status) > 0) {
        counts.add(
            summary.count(status)
                + " "
                + of(status)
                + (status == Status.PASSED ? ofReused(summary) : ""));
      }
    }
    return counts.toString();
  }
}
