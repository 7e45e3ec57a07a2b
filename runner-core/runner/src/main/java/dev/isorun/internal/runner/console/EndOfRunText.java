package dev.isorun.internal.runner.console;

import static dev.isorun.internal.runner.report.StatusText.count;
import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.runner.results.Outcome;
import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.results.TestResult;
import dev.isorun.internal.runner.support.Names;
import dev.isorun.internal.worker.protocol.TestId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;

/** The failures and warnings at the end of a run, with those that are the same printed once. */
final class EndOfRunText {
  private static final int FAILURES_IN_FULL = 50;
  private static final int WARNINGS_SHOWN = 10;
  private static final int NAMED = 3;
  private static final Pattern PID = Pattern.compile(" \\(pid \\d+\\)$");

  /** One failure, and the other cells in which its test fails in the same way. */
  private record Failure(TestResult first, List<String> otherCells) {}

  /** One warning, the first tests that have it, and how many have. */
  private record Warning(String text, List<String> named, AtomicInteger tests) {}

  private final Terminal terminal;
  private final Map<List<Object>, Failure> failures = new LinkedHashMap<>();
  private final Map<String, Warning> warnings = new LinkedHashMap<>();
  private int moreFailures;

  EndOfRunText(Terminal terminal) {
    this.terminal = terminal;
  }

  void print(Results results) {
    results.forEachTest(this::add);
    FailureText text = new FailureText(terminal);
    for (Failure failure : failures.values()) {
      text.print(failure.first());
      printTemporaryFiles(failure.first(), results);
      List<String> cells = failure.otherCells();
      if (!cells.isEmpty()) {
        terminal.println(
            "  it fails the same way in "
                + Terminal.printable(Names.some(cells, cells.size(), 2 * NAMED)));
      }
    }
    if (moreFailures > 0) {
      terminal.println("\n" + count(moreFailures, "more failure") + " are in the reports.");
    }
    int shown =
        terminal.verbosity() == Terminal.Verbosity.VERBOSE ? warnings.size() : WARNINGS_SHOWN;
    warnings.values().stream()
        .limit(shown)
        .forEach(
            each ->
                terminal.warn(
                    Terminal.printable(
                        Names.some(each.named(), each.tests().get(), NAMED) + ": " + each.text())));
    if (warnings.size() > shown) {
      terminal.warn("-v and the results have " + count(warnings.size() - shown, "more warning"));
    }
  }

  private void printTemporaryFiles(TestResult test, Results results) {
    Integer fork = test.outcome().fork();
    if (fork != null && fork >= 0 && fork < results.forks().size()) {
      results.forks().get(fork).files().stream()
          .filter(ForkFiles::isKeptTemporary)
          .forEach(
              files -> terminal.println("  its temporary files: " + Terminal.printable(files)));
    }
  }

  private void add(TestResult test) {
    Outcome outcome = test.outcome();
    if (!test.status().isFailure()) {
      outcome.warnings().forEach(text -> addWarning(test, text));
      if (test.status() == Status.NOT_RUN && outcome.fork() != null) {
        addWarning(test, "not run: " + outcome.message());
      }
      return;
    }
    String row = test.cell() == null ? test.id() : TestId.parse(test.id()).withoutCell().toString();
    List<Object> key =
        Arrays.asList(
            row,
            outcome.status(),
            outcome.message(),
            Traces.trim(requireNonNullElse(outcome.stackTrace(), "")));
    Failure same = failures.get(key);
    if (same != null) {
      same.otherCells().add(test.id().substring(row.length()));
    } else if (failures.size() < FAILURES_IN_FULL) {
      failures.put(key, new Failure(test, new ArrayList<>()));
    } else {
      moreFailures++;
    }
  }

  private void addWarning(TestResult test, String text) {
    Warning warning =
        warnings.computeIfAbsent(
            PID.matcher(text).replaceFirst(""),
            key -> new Warning(text, new ArrayList<>(), new AtomicInteger()));
    if (warning.tests().incrementAndGet() <= NAMED) {
      warning.named().add(test.label());
    }
  }
}
