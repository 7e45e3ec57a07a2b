package dev.isorun.internal.runner.console;

import static dev.isorun.internal.runner.report.StatusText.count;

import dev.isorun.internal.fork.base.Durations;
import dev.isorun.internal.runner.report.MatrixReport;
import dev.isorun.internal.runner.report.Reporter;
import dev.isorun.internal.runner.report.RunEvent;
import dev.isorun.internal.runner.report.StatusText;
import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.results.Summary;
import dev.isorun.internal.runner.results.TestResult;
import java.time.Duration;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A line per test as the run goes, or a live line on a terminal; then failures and a summary. */
public final class ConsoleReporter implements Reporter {

  private static final int GRID_WIDTH = 100;

  private final Terminal terminal;
  private final FailureText text;
  private final Set<String> running = new LinkedHashSet<>();
  private final Map<Status, Integer> counts = new EnumMap<>(Status.class);
  private final SetUpAdvice advice;
  private final TimeEstimate estimate = new TimeEstimate();
  private int reused;
  private int forksDone;
  private int forksPlanned;

  /** {@code shareable} accepts the classes whose set-up {@code --share-setup} could run once. */
  public ConsoleReporter(Terminal terminal, Predicate<String> shareable) {
    this.advice = new SetUpAdvice(shareable);
    this.terminal = terminal;
    this.text = new FailureText(terminal);
  }

  @Override
  public void on(RunEvent event) {
    if (event instanceof RunEvent.RunStarted started) {
      forksPlanned = started.forks();
      say(
          "Running %s in %s, %d at a time"
              .formatted(
                  count(started.tests(), "test"),
                  count(started.forks(), "fork"),
                  started.run().jobs()));
    } else if (event instanceof RunEvent.TestStarted started) {
      running.add(started.id());
    } else if (event instanceof RunEvent.TestSlow slow) {
      say(line(terminal.paint(Terminal.Style.YELLOW, "   SLOW"), slow.elapsedMs(), slow.id()));
    } else if (event instanceof RunEvent.TestFinished finished) {
      testFinished(finished.result(), finished.replaced());
    } else if (event instanceof RunEvent.ForkFinished fork) {
      advice.on(fork.index(), fork.fork());
      forksDone = fork.done();
      forksPlanned = fork.planned();
      fork.fork().order().forEach(running::remove);
      estimate.forkEnded(fork.fork().startMs() + fork.fork().durationMs(), forksDone);
      if (!terminal.isLive() && forksDone < forksPlanned && estimate.isDue()) {
        say(progress());
      }
    } else if (event instanceof RunEvent.RunFinished finished) {
      terminal.status("");
      printEnd(finished.results());
      return;
    }
    if (terminal.isLive()) {
      String now = running.isEmpty() ? "" : "  " + Terminal.printable(running.iterator().next());
      terminal.status(progress() + now);
    }
  }

  private String progress() {
    return "[%d/%d forks%s] %s"
        .formatted(
            forksDone,
            forksPlanned,
            estimate
                .remaining(forksPlanned)
                .map(left -> ", about " + Durations.format(left) + " left")
                .orElse(""),
            tally(Summary.of(counts, reused)));
  }

  private void testFinished(TestResult test, @Nullable Status replaced) {
    running.remove(test.id());
    advice.on(test);
    counts.merge(test.status(), 1, Integer::sum);
    if (replaced != null) {
      counts.merge(replaced, -1, Integer::sum);
    }
    boolean verbose = terminal.verbosity() == Terminal.Verbosity.VERBOSE;
    if (test.reused()) {
      reused++;
      if (verbose) {
        say(line(terminal.paint(Terminal.Style.FAINT, " REUSED"), 0, test.label()));
      }
      return;
    }
    boolean routine = test.status() == Status.PASSED || test.status() == Status.SKIPPED;
    if (test.status() == Status.NOT_RUN
        || test.status() == replaced
        || (routine && terminal.isLive() && !verbose)) {
      return;
    }
    String reason =
        test.status() == Status.SKIPPED && test.outcome().message() != null
            ? "  (" + test.outcome().message().lines().findFirst().orElse("") + ")"
            : "";
    say(line(text.label(test.status()), test.outcome().durationMs(), test.label() + reason));
    if (verbose && routine) {
      text.printOutput(test.outcome());
    }
  }

  private static String line(String label, long millis, String id) {
    String time = Durations.format(Duration.ofMillis(millis));
    return label
        + " "
        + " ".repeat(Math.max(0, 6 - time.length()))
        + time
        + "  "
        + Terminal.printable(id);
  }

  private void printEnd(Results results) {
    new EndOfRunText(terminal).print(results);
    List<String> grid = MatrixReport.lines(results, GRID_WIDTH);
    if (!grid.isEmpty()) {
      terminal.println("");
      grid.forEach(terminal::println);
    }
    List<String> advised = advice.lines();
    if (!advised.isEmpty()) {
      say("");
      advised.forEach(line -> say(Terminal.printable(line)));
    }
    Summary summary = results.summary();
    say("");
    terminal.println(
        "%s in %s: %s%s"
            .formatted(
                count(summary.total(), "test"),
                Durations.format(Duration.ofMillis(results.run().durationMs())),
                tally(summary),
                results.run().complete() ? "" : " (the run did not finish)"));
  }

  private String tally(Summary summary) {
    StringBuilder tally =
        new StringBuilder(
            terminal.paint(
                Terminal.Style.GREEN, summary.passed() + " passed" + StatusText.ofReused(summary)));
    add(tally, summary.failed(), "failed", Terminal.Style.RED);
    add(tally, summary.crashed(), "crashed", Terminal.Style.RED);
    add(tally, summary.timedOut(), "timed out", Terminal.Style.RED);
    add(tally, summary.flaky(), "flaky", Terminal.Style.YELLOW);
    add(tally, summary.skipped(), "skipped", Terminal.Style.YELLOW);
    add(tally, summary.notRun(), "not run", Terminal.Style.FAINT);
    return tally.toString();
  }

  private void add(StringBuilder tally, int count, String what, Terminal.Style style) {
    if (count > 0) {
      tally.append(", ").append(terminal.paint(style, count + " " + what));
    }
  }

  private void say(String line) {
    if (terminal.verbosity() != Terminal.Verbosity.QUIET) {
      terminal.println(line);
    }
  }
}
