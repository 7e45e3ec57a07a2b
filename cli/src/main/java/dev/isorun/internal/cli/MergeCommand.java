package dev.isorun.internal.cli;

import dev.isorun.internal.runner.report.StatusText;
import dev.isorun.internal.runner.results.ShardMerger;
import dev.isorun.internal.runner.results.StoredResults;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "merge", description = "Join the results of shards.")
final class MergeCommand implements Callable<Integer> {
  @Parameters(arity = "1..*", paramLabel = "FILE", description = "The results of every shard.")
  List<Path> shards = new ArrayList<>();

  @Mixin ReportOptions reports = new ReportOptions();

  @Override
  public Integer call() {
    reports.requireOne();
    reports.check(shards);
    try (StoredResults merged = ShardMerger.merge(shards)) {
      reports.write(merged, List.of());
      PrintStream out = reports.usesStdout() ? System.err : System.out;
      out.println(StatusText.of(merged.summary()));
      if (!merged.run().complete()) {
        System.err.println("error: a shard did not finish, so the merged results are partial");
        return ExitCode.TESTS_FAILED;
      }
      return merged.summary().failures() > 0 ? ExitCode.TESTS_FAILED : ExitCode.OK;
    }
  }
}
