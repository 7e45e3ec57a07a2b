package dev.isorun.internal.runner.report;

import dev.isorun.internal.runner.results.ConditionSearch;
import dev.isorun.internal.runner.results.MatrixFinding;
import dev.isorun.internal.runner.results.MatrixRow;
import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.support.Names;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A matrix run as text: the grid of tests by cells, and where each test fails. */
public final class MatrixReport {
  private static final int MOST_ROWS = 30;
  private static final int MOST_NAMED = 5;
  private static final int NARROWEST = 40;

  /** The kinds of row, most important first. The last are dropped when not all fit. */
  private enum Group {
    FAILING("failing"),
    MIXED("flaky, skipped or not run in some cell"),
    PASSING("passing in every cell");

    private final String description;

    Group(String description) {
      this.description = description;
    }
  }

  private record Entry(Group group, MatrixRow row) {}

  /** The tests of which one sentence is true. */
  private static final class Alike {
    final List<String> named = new ArrayList<>();
    int tests;

    String sentence(String text) {
      if (tests == 1) {
        return named.get(0) + " " + text;
      }
      return tests
          + " tests "
          + text.replaceFirst("^fails", "fail")
          + ": "
          + Names.some(named, tests, MOST_NAMED);
    }
  }

  private final List<Entry> shown = new ArrayList<>();
  private final int[] hidden = new int[Group.values().length];

  private final Map<String, Alike> findings = new LinkedHashMap<>();
  private final boolean wholeRun;
  private int leftOut;

  private MatrixReport(boolean wholeRun) {
    this.wholeRun = wholeRun;
  }

  /** Empty when the run has no matrix. The grid fits the width; sentences are not wrapped. */
  public static List<String> lines(Results results, int width) {
    MatrixReport report = new MatrixReport(!results.run().isPartOfPlan());
    MatrixRow.forEach(results, report::add);
    return report.shown.isEmpty() ? List.of() : report.lines(Math.max(width, NARROWEST));
  }

  private void add(MatrixRow row) {
    Group group = group(row);
    ConditionSearch.explain(row).ifPresent(this::add);
    if (shown.size() == MOST_ROWS) {
      Group last = shown.get(MOST_ROWS - 1).group();
      if (group.compareTo(last) >= 0) {
        hidden[group.ordinal()]++;
        return;
      }
      hidden[last.ordinal()]++;
      shown.remove(MOST_ROWS - 1);
    }
    shown.add(new Entry(group, row));
    shown.sort(Comparator.comparing(Entry::group));
  }

  private void add(MatrixFinding finding) {
    if (findings.size() == MOST_ROWS && !findings.containsKey(finding.text())) {
      leftOut++;
      return;
    }
    Alike alike = findings.computeIfAbsent(finding.text(), text -> new Alike());
    if (++alike.tests <= MOST_NAMED) {
      alike.named.add(finding.test());
    }
  }

  private List<String> sentences() {
    List<String> sentences = new ArrayList<>();
    findings.forEach((text, alike) -> sentences.add(ReportText.oneLine(alike.sentence(text))));
    if (leftOut > 0) {
      sentences.add("The results have the conditions of " + leftOut + " more.");
    }
    return sentences;
  }

  private static Group group(MatrixRow row) {
    if (row.verdicts().stream().anyMatch(verdict -> verdict.status().isFailure())) {
      return Group.FAILING;
    }
    return row.count(Status.PASSED) < row.verdicts().size() ? Group.MIXED : Group.PASSING;
  }

  private List<String> lines(int width) {
    if (hidden[Group.PASSING.ordinal()] > 0) {
      // If not all passing tests fit, show only their count.
      int before = shown.size();
      shown.removeIf(entry -> entry.group() == Group.PASSING);
      hidden[Group.PASSING.ordinal()] += before - shown.size();
    }
    List<String> lines = new ArrayList<>();
    if (!shown.isEmpty()) {
      lines.addAll(new TextGrid(shown.stream().map(Entry::row).toList(), width).lines());
    }
    for (Group group : Group.values()) {
      int count = hidden[group.ordinal()];
      if (count > 0) {
        String tests = (shown.isEmpty() ? "" : " more") + (count == 1 ? " test " : " tests ");
        lines.add(count + tests + group.description);
      }
    }

    if (!findings.isEmpty()) {
      lines.add("");
      lines.addAll(
          wholeRun
              ? sentences()
              : List.of(
                  "A shard has only some of the cells: `isorun merge` says where each test fails."));
    }
    return lines;
  }
}
