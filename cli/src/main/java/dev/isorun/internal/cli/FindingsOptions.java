package dev.isorun.internal.cli;

import dev.isorun.internal.fork.UsageException;
import dev.isorun.internal.runner.order.Lab;
import dev.isorun.internal.runner.results.Finding;
import dev.isorun.internal.runner.results.FindingsFile;
import java.nio.file.Files;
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

  /** A config file's json is where the results of runs go. */
  private @Nullable Path file() {
    return command.findOption("--json").originalStringValues().isEmpty() ? null : json;
  }

  boolean stdoutIsData() {
    Path file = file();
    if (file != null && Files.isDirectory(file)) {
      throw new UsageException(file + " is a directory: name a file for the findings");
    }
    return ReportOptions.isStdout(file);
  }

  /** Writes them, and returns the exit code. */
  int finish(Workbench bench, Lab lab, List<Finding> findings) {
    bench.terminal.status("");
    bench.terminal.info(
        String.format(
            Locale.ROOT,
            "%d forks in %.1fs",
            lab.forks(),
            (System.nanoTime() - bench.startedAt) / 1e9));
    Path file = file();
    if (ReportOptions.isStdout(file)) {
      FindingsFile.write(findings, System.out);
    } else if (file != null) {
      FindingsFile.write(findings, file);
    }
    return findings.stream().allMatch(finding -> finding.kind() == Finding.Kind.FLAKY)
        ? ExitCode.OK
        : ExitCode.TESTS_FAILED;
  }
}
