package dev.isorun.internal.runner.results;

import dev.isorun.internal.runner.support.Names;
import dev.isorun.internal.worker.protocol.TestId;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * How a command ended. Whether results pass is decided by {@link #of} alone, for every command and
 * every report.
 *
 * @param reason what to tell the user, where the results do not show it by themselves
 */
public record RunVerdict(Kind kind, @Nullable String reason) {
  public static final RunVerdict PASSED = new RunVerdict(Kind.PASSED, null);
  public static final RunVerdict FAILED = new RunVerdict(Kind.FAILED, null);
  public static final RunVerdict INTERRUPTED = new RunVerdict(Kind.INTERRUPTED, null);

  private static final int MOST_NAMED = 10;

  /** Every kind but the first fails the command. */
  public enum Kind {
    PASSED,
    FAILED,
    /** No test failed, but not all of them ran. */
    INCOMPLETE,
    NO_TESTS,
    /** A class could not be discovered, for a command that runs no tests to report that with. */
    SETUP_FAILED,
    INTERRUPTED
  }

  public static RunVerdict of(Results results) {
    return results.summary().failures() > 0 && results.run().buildFailures().isEmpty()
        ? FAILED
        : apartFromFailedTests(results);
  }

  /** The verdict for a build that ignores failed tests. */
  public static RunVerdict apartFromFailedTests(Results results) {
    Summary summary = results.summary();
    if (!results.run().buildFailures().isEmpty()) {
      return new RunVerdict(Kind.FAILED, String.join("\n", results.run().buildFailures()));
    }
    if (!results.run().complete()) {
      return new RunVerdict(Kind.INCOMPLETE, null);
    }
    if (results.run().shard() == null && holdsNoTest(results)) {
      return new RunVerdict(Kind.NO_TESTS, null);
    }
    String unfinished = summary.notRun() == 0 ? null : whyUnfinished(results);
    if (unfinished != null) {
      return new RunVerdict(Kind.INCOMPLETE, unfinished);
    }
    for (Status status : results.run().failOn()) {
      if (summary.count(status) > 0) {
        String option = status == Status.SKIPPED ? "--fail-on-skip: " : "--fail-on-flaky: ";
        return new RunVerdict(Kind.FAILED, option + summary.count(status) + " " + status.key());
      }
    }
    return PASSED;
  }

  /** An empty factory or template has a result, but is no test. */
  private static boolean holdsNoTest(Results results) {
    return results.summary().skipped() == results.summary().total()
        && results.tests().allMatch(test -> test.outcome().empty());
  }

  /**
   * A test that its own framework passed over, as some JUnit 4 runners do, is no reason to fail:
   * the build would not run it either. Any other test that did not run is.
   */
  private static @Nullable String whyUnfinished(Results results) {
    Set<String> notRun = new HashSet<>();
    Set<String> withoutFork = new TreeSet<>();
    results.forEachTest(
        Set.of(Status.NOT_RUN),
        test -> {
          notRun.add(test.id());
          if (test.outcome().fork() == null
              || results.summary().notRun() == results.summary().total()) {
            withoutFork.add(test.id());
          }
        });
    Set<String> cutOff = new TreeSet<>();
    results.forEachTest(
        test ->
            TestId.parse(test.id()).ancestors().stream()
                .map(TestId::toString)
                .filter(notRun::contains)
                .forEach(cutOff::add));
    if (!cutOff.isEmpty()) {
      return "not all invocations of " + name(cutOff) + " have run: `isorun rerun` runs them";
    }
    return withoutFork.isEmpty() ? null : name(withoutFork) + " did not run: the results say why";
  }

  private static String name(Set<String> ids) {
    return Names.some(ids, ids.size(), MOST_NAMED);
  }
}
