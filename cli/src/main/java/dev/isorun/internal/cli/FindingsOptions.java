package dev.isorun.internal.cli;

import dev.isorun.internal.runner.order.TrialRunner;
import dev.isorun.internal.runner.report.HtmlReport;
import dev.isorun.internal.runner.repro.RecordedRun;
import dev.isorun.internal.runner.results.Finding;
import dev.isorun.internal.runner.results.FindingsFile;
import dev.isorun.internal.runner.results.Journal;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Where the findings of bisect and audit go, and how the command ends. */
final class FindingsOptions {
  @Spec(Spec.Target.MIXEE)
  @SuppressWarnings("NullAway.Init")
  CommandSpec command;

  @Option(names = "--json", paramLabel = "FILE", description = "Write the findings; - is stdout.")
  @Nullable Path json;

  @Option(names = "--html", paramLabel = "FILE", description = "Write the findings as a page.")
  @Nullable Path html;

  /** A config file's json and html are where the results of runs go, and so do not count. */
  private ReportOptions reports() {
    ReportOptions reports = new ReportOptions();
    reports.json = command.findOption("--json").originalStringValues().isEmpty() ? null : json;
    reports.html = command.findOption("--html").originalStringValues().isEmpty() ? null : html;
    return reports;
  }

  boolean stdoutIsData() {
    reports().check(List.of());
    return reports().usesStdout();
  }

  /** Writes them, and returns the exit code. */
  int finish(Workbench bench, TrialRunner trialRunner, List<Finding> findings) {
    bench.terminal.status("");
    bench.terminal.info(
        String.format(
            Locale.ROOT,
            "%d forks in %.1fs",
            trialRunner.forks(),
            (System.nanoTime() - bench.startedAt) / 1e9));
    ReportOptions reports = reports();
    if (reports.usesStdout()) {
      FindingsFile.write(findings, System.out);
    } else if (reports.json != null) {
      FindingsFile.write(findings, reports.json);
    }
    if (reports.html != null) {
      try (Journal none = RecordedRun.withoutTests(List.of())) {
        HtmlReport.write(none, findings, reports.html);
      }
    }
    reports.checkStdout();
    return findings.stream().allMatch(finding -> finding.kind() == Finding.Kind.FLAKY)
        ? ExitCode.OK
        : ExitCode.TESTS_FAILED;
  }
}
