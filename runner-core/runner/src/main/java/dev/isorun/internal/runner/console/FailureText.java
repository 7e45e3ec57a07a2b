package dev.isorun.internal.runner.console;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.runner.results.Outcome;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.results.TestResult;
import java.util.List;

/** One failed test in full: the cause, the trace, the output, and how to run it again. */
public final class FailureText {
  private static final int OUTPUT_LINES = 40;
  private static final int LINE_CHARS = 500;

  private final Terminal terminal;

  public FailureText(Terminal terminal) {
    this.terminal = terminal;
  }

  /** The word for a status, padded and coloured. */
  public String label(Status status) {
    return switch (status) {
      case PASSED -> terminal.paint(Terminal.Style.GREEN, "   PASS");
      case FAILED -> terminal.paint(Terminal.Style.RED, "   FAIL");
      case CRASHED -> terminal.paint(Terminal.Style.RED, "  CRASH");
      case TIMED_OUT -> terminal.paint(Terminal.Style.RED, "TIMEOUT");
      case SKIPPED -> terminal.paint(Terminal.Style.YELLOW, "   SKIP");
      case FLAKY -> terminal.paint(Terminal.Style.YELLOW, "  FLAKY");
      case NOT_RUN -> terminal.paint(Terminal.Style.FAINT, "NOT RUN");
    };
  }

  void print(TestResult test) {
    terminal.println("");
    terminal.println(
        label(test.status())
            + " "
            + terminal.paint(Terminal.Style.BOLD, Terminal.printable(test.label())));
    printCause(test.outcome());
    printOutput(test.outcome());
    printRanks(test);
    terminal.println("  run it again: " + Terminal.printable(test.repro()));
  }

  /**
   * Prints each rank's status, message and output. The trace printed above is already one rank's.
   */
  private void printRanks(TestResult test) {
    for (int index = 0; index < test.ranks().size(); index++) {
      Outcome rank = test.ranks().get(index);
      String message = requireNonNullElse(rank.message(), "").lines().findFirst().orElse("");
      terminal.println(
          ("  rank " + index + ": " + label(rank.status()) + " " + Terminal.printable(message))
              .stripTrailing());
      printOutput(rank);
    }
  }

  /** The message, the trimmed trace and the warnings. */
  public void printCause(Outcome outcome) {
    String message = requireNonNullElse(outcome.message(), "");
    String trace = requireNonNullElse(outcome.stackTrace(), "");
    if (!trace.contains(message)) {
      quote(message.lines().toList());
    }
    quote(
        terminal.verbosity() == Terminal.Verbosity.VERBOSE
            ? trace.lines().toList()
            : Traces.trim(trace));
    outcome
        .warnings()
        .forEach(warning -> terminal.println("  warning: " + Terminal.printable(warning)));
  }

  void printOutput(Outcome outcome) {
    printStream("stdout", outcome.stdout());
    printStream("stderr", outcome.stderr());
  }

  private void printStream(String name, String text) {
    List<String> lines = text.lines().toList();
    if (lines.isEmpty()) {
      return;
    }
    terminal.println(terminal.paint(Terminal.Style.FAINT, "  " + name + ":"));
    int omitted = lines.size() - 2 * OUTPUT_LINES;
    if (omitted <= 0 || terminal.verbosity() == Terminal.Verbosity.VERBOSE) {
      quote(lines);
      return;
    }
    quote(lines.subList(0, OUTPUT_LINES));
    quote(List.of("[... " + omitted + " lines; -v and the reports have them ...]"));
    quote(lines.subList(lines.size() - OUTPUT_LINES, lines.size()));
  }

  /** The bar also keeps a CI service from taking a test's line for one of its commands. */
  private void quote(List<String> lines) {
    for (String line : lines) {
      String shown = line.length() > LINE_CHARS ? line.substring(0, LINE_CHARS) + " [...]" : line;
      terminal.println(
          terminal.paint(Terminal.Style.FAINT, "  | ")
              + Terminal.printable(shown.replace("\t", "  ")));
    }
  }
}
