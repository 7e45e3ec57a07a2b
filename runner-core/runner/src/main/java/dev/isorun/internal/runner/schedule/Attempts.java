package dev.isorun.internal.runner.schedule;

import dev.isorun.internal.runner.results.Outcome;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.results.TestResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Joins the outcomes of a test's several runs into one result. */
final class Attempts {
  private Attempts() {}

  /** After a retry: the last attempt counts, and a pass after a failure is flaky. */
  static TestResult retried(TestResult earlier, TestResult latest) {
    List<Outcome> attempts = othersThan(latest, earlier);
    if (latest.status() == Status.NOT_RUN && !attempts.isEmpty()) {
      // A retry that was cut off does not take back the failure.
      return earlier;
    }
    boolean failedBefore = attempts.stream().anyMatch(attempt -> attempt.status().isFailure());
    Outcome last = latest.outcome();
    if (failedBefore && last.status() == Status.PASSED) {
      last = changed(last, Status.FLAKY, last.warnings());
    }
    return latest.with(last, attempts, latest.ranks());
  }

  /** A test that failed and then skipped has not shown that it can pass. */
  static TestResult stillFailed(TestResult earlier, TestResult skipped) {
    String note =
        "a retry was skipped" + (skipped.message() == null ? "" : ": " + skipped.message());
    List<String> warnings =
        Stream.concat(earlier.warnings().stream(), Stream.of(note)).distinct().toList();
    return earlier.with(
        changed(earlier.outcome(), earlier.status(), warnings),
        earlier.attempts(),
        earlier.ranks());
  }

  /** Under {@code --repeat}: a failure counts if there is one, and a warning gives the rate. */
  static TestResult repeated(TestResult earlier, TestResult latest) {
    List<Outcome> runs = othersThan(latest, earlier);
    if (latest.status() == Status.NOT_RUN && !runs.isEmpty()) {
      return earlier;
    }
    runs.add(latest.outcome());
    runs.replaceAll(run -> changed(run, run.status(), withoutRate(run.warnings())));
    long failures = runs.stream().filter(run -> run.status().isFailure()).count();
    int shown = runs.size() - 1;
    while (failures > 0 && !runs.get(shown).status().isFailure()) {
      shown--;
    }
    String rate =
        "failed %d of %d runs (%d%%)"
            .formatted(failures, runs.size(), Math.round(100.0 * failures / runs.size()));
    boolean isLatest = shown == runs.size() - 1;
    Outcome main = runs.remove(shown);
    if (failures > 0) {
      main =
          changed(
              main,
              main.status(),
              Stream.concat(main.warnings().stream(), Stream.of(rate)).toList());
    }
    runs.replaceAll(run -> run.status().isFailure() ? run : withoutOutput(run));
    return latest.with(main, runs, isLatest ? latest.ranks() : earlier.ranks());
  }

  /** A second outcome from the same fork is a correction, not another attempt. */
  private static List<Outcome> othersThan(TestResult latest, TestResult earlier) {
    List<Outcome> outcomes = new ArrayList<>(earlier.attempts());
    outcomes.add(earlier.outcome());
    outcomes.removeIf(outcome -> Objects.equals(outcome.fork(), latest.fork()));
    return outcomes;
  }

  private static List<String> withoutRate(List<String> warnings) {
    return warnings.stream().filter(warning -> !warning.matches("failed \\d+ of .*")).toList();
  }

  private static Outcome changed(Outcome o, Status status, List<String> warnings) {
    return new Outcome(
        status,
        o.durationMs(),
        o.message(),
        o.stackTrace(),
        warnings,
        o.exitCode(),
        o.signal(),
        o.pid(),
        o.fork(),
        o.stdout(),
        o.stderr());
  }

  private static Outcome withoutOutput(Outcome o) {
    return new Outcome(
        o.status(),
        o.durationMs(),
        o.message(),
        o.stackTrace(),
        o.warnings(),
        o.exitCode(),
        o.signal(),
        o.pid(),
        o.fork(),
        "",
        "");
  }
}
