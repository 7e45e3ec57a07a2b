package dev.isorun.internal.runner.order;

import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.runner.console.Terminal;
import dev.isorun.internal.runner.results.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What an audit has found, over all its suites. */
public final class AuditReport {
  private final List<Finding> findings = new ArrayList<>();

  /** The classes that break tests, and whether some of those are their own. */
  private final Map<String, Boolean> polluters = new TreeMap<>();

  private int tests;
  private boolean onlyJvms = true;

  void covers(Suite suite) {
    tests += suite.tests().size();
    onlyJvms &= suite.inJvm();
  }

  void add(Finding finding) {
    findings.add(finding);
  }

  void breaks(Target culprit, Target victim) {
    polluters.merge(
        culprit.scanClass(), culprit.scanClass().equals(victim.scanClass()), Boolean::logicalOr);
  }

  public List<Finding> findings() {
    return findings;
  }

  /** The closing lines. {@code options} would repeat the same orders. */
  public void print(Terminal terminal, String options) {
    long flaky = count(Finding.Kind.FLAKY);
    long failing = count(Finding.Kind.ALWAYS_FAILS);
    terminal.println(
        "%d %s audited (%s): %d order-dependent%s%s"
            .formatted(
                tests,
                tests == 1 ? "test" : "tests",
                options,
                findings.size() - flaky - failing,
                flaky == 0 ? "" : ", " + flaky + " flaky",
                failing == 0 ? "" : ", " + failing + " always failing"));
    terminal.println(
        (polluters.isEmpty()
                ? "No class needs a %s of its own."
                : "Classes that need a %s of their own:")
            .formatted(onlyJvms ? "JVM" : "process"));
    polluters.forEach(
        (name, own) ->
            terminal.println(
                "  "
                    + Terminal.printable(name)
                    + (own ? "   (one per method: its tests break each other)" : "")));
  }

  private long count(Finding.Kind kind) {
    return findings.stream().filter(finding -> finding.kind() == kind).count();
  }
}
