package dev.isorun.internal.runner.console;

import dev.isorun.internal.runner.report.Reporter;
import dev.isorun.internal.runner.report.RunEvent;
import dev.isorun.internal.runner.report.SearchEvent;
import dev.isorun.internal.runner.report.StatusText;
import dev.isorun.internal.runner.results.Finding;
import dev.isorun.internal.worker.protocol.TestId;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Shows a person how {@code bisect} or {@code audit} is getting on, and what it finds. */
public final class SearchReporter implements Reporter {
  private final Terminal terminal;
  private final boolean spaced;

  /** {@code spaced} puts an empty line after each finding. */
  public SearchReporter(Terminal terminal, boolean spaced) {
    this.terminal = terminal;
    this.spaced = spaced;
  }

  @Override
  public void on(RunEvent event) {
    if (event instanceof SearchEvent.PhaseBegun begun) {
      status(begun.topic(), begun.phase(), "fork " + begun.forks());
      if (!terminal.isLive()) {
        terminal.info(Terminal.printable(begun.topic() + ": " + begun.phase()));
      }
    } else if (event instanceof SearchEvent.TrialAdvanced trial) {
      String test =
          trial.started() == 0 ? "" : ", test " + trial.started() + " of " + trial.tests();
      status(trial.topic(), trial.phase(), "fork " + trial.forks() + test);
    } else if (event instanceof SearchEvent.OrderRecovered order) {
      terminal.println(
          "Recovered " + StatusText.count(order.tests(), "test") + " that ran before it");
      order.notes().forEach(line -> terminal.println("  " + Terminal.printable(line)));
      terminal.println("");
    } else if (event instanceof SearchEvent.Doubted doubt) {
      terminal.warn(Terminal.printable(doubt.reason()));
    } else if (event instanceof SearchEvent.Explained explained) {
      new FindingText(explained.finding(), explained.failsAlone()).print(terminal);
      if (spaced) {
        terminal.println("");
      }
    } else if (event instanceof SearchEvent.NoCulpritFound none) {
      terminal.println(
          "%s %s alone, and fails in no order that was tried (other tests: %d)"
              .formatted(
                  Terminal.printable(TestId.parse(none.id()).shortened()),
                  none.skipped() ? "is skipped" : "passes",
                  none.suspects()));
    } else if (event instanceof SearchEvent.AuditFinished audit) {
      sumUp(audit);
    } else if (event instanceof SearchEvent.SearchFinished end) {
      terminal.status("");
      terminal.info(
          String.format(Locale.ROOT, "%d forks in %.1fs", end.forks(), end.elapsedMs() / 1e3));
    }
  }

  private void status(String topic, String phase, String progress) {
    String line = Terminal.printable(topic + ": " + phase + " [" + progress + "]");
    terminal.status(terminal.paint(Terminal.Style.FAINT, line));
  }

  private void sumUp(SearchEvent.AuditFinished audit) {
    String options = "--seed " + audit.seed() + " --rounds " + audit.rounds();
    int found = audit.findings().size();
    if (audit.interrupted()) {
      terminal.println(
          "The audit (%s) was interrupted. Findings so far: %d".formatted(options, found));
      return;
    }
    long flaky = count(audit.findings(), Finding.Kind.FLAKY);
    long failing = count(audit.findings(), Finding.Kind.ALWAYS_FAILS);
    terminal.println(
        "%s audited (%s): %d order-dependent%s%s"
            .formatted(
                StatusText.count(audit.tests(), "test"),
                options,
                found - flaky - failing,
                flaky == 0 ? "" : ", " + flaky + " flaky",
                failing == 0 ? "" : ", " + failing + " always failing"));
    terminal.println(
        (audit.polluters().isEmpty()
                ? "No class needs a %s of its own."
                : "Classes that need a %s of their own:")
            .formatted(audit.onlyJvms() ? "JVM" : "process"));
    for (Map.Entry<String, Boolean> polluter : audit.polluters().entrySet()) {
      String note = polluter.getValue() ? "   (one per method: its tests break each other)" : "";
      terminal.println("  " + Terminal.printable(polluter.getKey()) + note);
    }
  }

  private static long count(List<Finding> findings, Finding.Kind kind) {
    return findings.stream().filter(finding -> finding.kind() == kind).count();
  }
}
