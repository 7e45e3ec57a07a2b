package dev.isorun.internal.runner.command;

import dev.isorun.internal.runner.compare.Comparison;
import dev.isorun.internal.runner.console.Terminal;
import dev.isorun.internal.runner.report.ReportTargets;
import dev.isorun.internal.runner.report.StatusText;
import dev.isorun.internal.runner.results.Finding;
import dev.isorun.internal.runner.results.FindingsFile;
import dev.isorun.internal.runner.results.ResultsFile;
import dev.isorun.internal.runner.results.RunVerdict;
import dev.isorun.internal.runner.results.ShardMerger;
import dev.isorun.internal.runner.results.StoredResults;
import dev.isorun.internal.runner.workspace.Configuration;
import dev.isorun.internal.runner.workspace.RunEnvironment;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Carries out the requests that only read results: merge, report and compare. */
public final class ReadResults {
  private ReadResults() {}

  public static RunVerdict merge(Request.Merge request, RunEnvironment environment) {
    ReportTargets targets = new ReportTargets(request.options(), environment.out());
    targets.requireOne();
    targets.check(request.shards());
    try (StoredResults merged = ShardMerger.merge(request.shards())) {
      targets.write(merged, List.of());
      environment.terminal(request.options()).println(StatusText.of(merged.summary()));
      RunVerdict verdict = RunVerdict.of(merged);
      if (!merged.run().complete()) {
        return new RunVerdict(
            verdict.kind(), "a shard did not finish, so the merged results are partial");
      }
      // Each shard has already said so if the plan was empty.
      return verdict.kind() == RunVerdict.Kind.NO_TESTS ? RunVerdict.PASSED : verdict;
    }
  }

  /** Passes once the reports are written, whatever they say. */
  public static RunVerdict report(Request.Report request, RunEnvironment environment) {
    ReportTargets targets = new ReportTargets(request.options(), environment.out());
    targets.requireOne();
    Path source =
        request.results() != null
            ? request.results()
            : Configuration.read(null, request.options()).state().lastResults();
    targets.check(Stream.concat(request.findings().stream(), Stream.of(source)).toList());
    List<Finding> findings =
        request.findings().stream().flatMap(path -> FindingsFile.read(path).stream()).toList();
    try (StoredResults results = ResultsFile.open(source)) {
      targets.write(results, findings);
    }
    return RunVerdict.PASSED;
  }

  public static RunVerdict compare(Request.Compare request, RunEnvironment environment) {
    try (StoredResults results = ResultsFile.open(request.results())) {
      Comparison comparison = Comparison.of(results, request.reports());
      List<String> differences = comparison.differences();
      differences.forEach(line -> environment.out().println(Terminal.printable(line)));
      environment.out().println(comparison.summary());
      return differences.isEmpty() ? RunVerdict.PASSED : RunVerdict.FAILED;
    }
  }
}
