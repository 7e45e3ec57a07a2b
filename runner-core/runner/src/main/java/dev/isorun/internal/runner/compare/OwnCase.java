package dev.isorun.internal.runner.compare;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.results.TestResult;
import dev.isorun.internal.worker.protocol.TestId;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One test of isorun's results, in the terms of a build's report.
 *
 * @param owner the class that declares it; for a member of a suite, not the suite's class
 * @param status passed, failed or skipped
 */
record OwnCase(
    String label,
    String scanned,
    String owner,
    String method,
    String displayName,
    List<Integer> indices,
    Status status) {

  /** A build knows no programs, configs or cells: a test's worst status in any of them counts. */
  static List<OwnCase> allIn(Results results) {
    Map<String, OwnCase> byId = new LinkedHashMap<>();
    results.forEachTest(
        test -> {
          if (test.className() != null && test.status() != Status.NOT_RUN) {
            TestId id = TestId.parse(test.id()).withoutCell();
            id = test.config() == null || test.info().ownConfig() != null ? id : id.withoutConfig();
            byId.merge(
                id.toString(),
                of(test, test.className(), id),
                (a, b) -> a.status == Status.FAILED || b.status == Status.SKIPPED ? a : b);
          }
        });
    return List.copyOf(byId.values());
  }

  private static OwnCase of(TestResult test, String className, TestId id) {
    String method = requireNonNullElse(test.methodName(), "");
    int dot = test.info().goesByDisplayName() ? -1 : method.lastIndexOf('.');
    Status status =
        test.status().isFailure()
            ? Status.FAILED
            : test.status() == Status.FLAKY ? Status.PASSED : test.status();
    return new OwnCase(
        test.label(),
        className,
        dot < 0 ? className : method.substring(0, dot),
        method.substring(dot + 1),
        test.displayName(),
        id.indices(),
        status);
  }

  /** Whether it stands for its whole class. */
  boolean isClass() {
    return method.isEmpty() && TestId.parse(label).name().equals(TestId.named(owner).name());
  }

  /** Every name that a report might give its class. */
  Set<String> classNames() {
    Set<String> names = new HashSet<>(TestId.classAndEnclosing(owner));
    names.addAll(TestId.classAndEnclosing(scanned));
    List.copyOf(names).forEach(name -> names.add(name.substring(name.lastIndexOf('.') + 1)));
    return names;
  }
}
