package dev.isorun.internal.runner.compare;

import dev.isorun.internal.runner.results.JunitReport;
import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.results.TestResult;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Puts results in the terms of {@code ctest --output-junit}, which knows only CTest's own tests.
 */
final class CTestCases {
  private CTestCases() {}

  /**
   * One for each of CTest's tests, with the worst status of its cases, configs and cells. To CTest,
   * a test whose fixture failed has failed, and a {@code GTEST_SKIP} may have passed.
   */
  static List<OwnCase> allIn(Results results, List<JunitReport.Case> build) {
    Set<String> passedInBuild =
        build.stream()
            .filter(test -> test.status() == Status.PASSED)
            .map(JunitReport.Case::name)
            .collect(Collectors.toSet());
    Map<String, Status> statuses = new LinkedHashMap<>();
    results.forEachTest(
        test -> {
          String name = test.info().ctestName();
          if (name != null) {
            statuses.merge(
                name,
                statusOf(test, passedInBuild.contains(name)),
                (a, b) -> a == Status.FAILED || b == Status.SKIPPED ? a : b);
          }
        });
    Set<String> reported = build.stream().map(JunitReport.Case::name).collect(Collectors.toSet());
    List<OwnCase> cases = new ArrayList<>();
    statuses.forEach(
        (label, status) -> {
          // The second of two tests with one name has been given a number.
          String bare = label.replaceFirst("-\\d+$", "");
          String name = reported.contains(label) || !statuses.containsKey(bare) ? label : bare;
          cases.add(new OwnCase(label, name, name, name, name, List.of(), status));
        });
    return cases;
  }

  private static Status statusOf(TestResult test, boolean passedInBuild) {
    if (test.status().isFailure() || test.status() == Status.NOT_RUN) {
      return Status.FAILED;
    }
    boolean ranAsCase = test.className() != null && test.outcome().pid() != null;
    return test.status() == Status.SKIPPED && !(ranAsCase && passedInBuild)
        ? Status.SKIPPED
        : Status.PASSED;
  }
}
