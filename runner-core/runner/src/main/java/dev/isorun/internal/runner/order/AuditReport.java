package dev.isorun.internal.runner.order;

import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.runner.report.SearchEvent;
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

  /** The closing event. {@code seed} and {@code rounds} would repeat the same orders. */
  public SearchEvent finished(long seed, int rounds, boolean interrupted) {
    return new SearchEvent.AuditFinished(
        seed, rounds, interrupted, tests, findings, polluters, onlyJvms);
  }
}
