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

  /**
   * After a retry: the last attempt counts, and a pass after a failure is flaky.
   *
   * @param further whether it is the first outcome of a new attempt. Any other from the same fork
   *     corrects the last one
   */
  static TestResult retried(TestResult earlier, TestResult latest, boolean further) {
    boolean corrects =
        !further && Objects.equals(earlier.outcome().fork(), latest.outcome().fork());
    List<Outcome> attempts = corrects ? earlier.attempts() : allOf(earlier);
    if (latest.status() == Status.NOT_RUN
        && !attempts.isEmpty()
        && (earlier.status().isFailure() || earlier.invocation() != null)) {
      // A retry that was cut off does not take back the failure.
      return earlier;
    }
    boolean failedBefore = attempts.stream().anyMatch(attempt -> attempt.status().isFailure());
    Outcome last = latest.outcome();
    if (failedBefore && last.status() == Status.PASSED) {
      last = last.with(Status.FLAKY, last.warnings());
    }
    return latest.with(last, attempts, latest.ranks());
  }

  /** A test that failed and then skipped has not shown that it can pass. */
  static TestResult stillFailed(TestResult earlier, TestResult skipped) {
    String note =
        "a retry was skipped"
            + (skipped.outcome().message() == null ? "" : ": " + skipped.outcome().message());
    List<String> warnings =
        Stream.concat(earlier.outcome().warnings().stream(), Stream.of(note)).distinct().toList();
    return earlier.with(
        earlier.outcome().with(earlier.status(), warnings), earlier.attempts(), earlier.ranks());
  }

  /** Under {@code --repeat}: a failure counts if there is one, and a warning gives the rate. */
  static TestResult repeated(TestResult earlier, TestResult latest) {
    List<Outcome> runs = othersThan(latest, earlier);
    if (latest.status() == Status.NOT_RUN && !runs.isEmpty()) {
      return earlier;
    }
    String oldRate = rate(allOf(earlier));
    runs.replaceAll(
        run ->
            run.with(
                run.status(),
                run.warnings().stream().filter(text -> !text.equals(oldRate)).toList()));
    runs.add(latest.outcome());
    String rate = rate(runs);
    boolean anyFailed = runs.stream().anyMatch(run -> run.status().isFailure());
    int shown = runs.size() - 1;
    while (anyFailed && !runs.get(shown).status().isFailure()) {
      shown--;
    }
    boolean isLatest = shown == runs.size() - 1;
    Outcome main = runs.remove(shown);
    if (anyFailed) {
      main =
          main.with(
              main.status(), Stream.concat(main.warnings().stream(), Stream.of(rate)).toList());
    }
    runs.replaceAll(run -> run.status().isFailure() ? run : run.withoutOutput());
    return latest.with(main, runs, isLatest ? latest.ranks() : earlier.ranks());
  }

  /** A second outcome from the same fork is a correction, not another attempt. */
  private static List<Outcome> othersThan(TestResult latest, TestResult earlier) {
    List<Outcome> outcomes = new ArrayList<>(allOf(earlier));
    outcomes.removeIf(outcome -> Objects.equals(outcome.fork(), latest.outcome().fork()));
    return outcomes;
  }

  private static String rate(List<Outcome> runs) {
    long failures = runs.stream().filter(run -> run.status().isFailure()).count();
    return "failed %d of %d runs (%d%%)"
        .formatted(failures, runs.size(), Math.round(100.0 * failures / runs.size()));
  }

  private static List<Outcome> allOf(TestResult test) {
    return Stream.concat(test.attempts().stream(), Stream.of(test.outcome())).toList();
  }
}
