package dev.isorun.internal.cli;

import dev.isorun.internal.runner.TestRun;
import dev.isorun.internal.runner.console.PlanText;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.results.Results;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "list", description = "Show what run would fork, with each test's environment.")
final class ListCommand implements Callable<Integer> {
  @Parameters(arity = "0..1", paramLabel = "PATH", description = RunCommand.PATH_HELP)
  @Nullable Path path;

  @Mixin PlanOptions planOptions = new PlanOptions();
  @Mixin RunOptions runOptions = new RunOptions();

  @Override
  public Integer call() {
    try (Workbench bench = new Workbench(planOptions, path, runOptions::stdoutIsData)) {
      // A config file's json is where the results of runs go.
      boolean json = !planOptions.command.findOption("--json").originalStringValues().isEmpty();
      Plan whole = bench.plan();
      Plan plan = runOptions.share(whole);
      if (json) {
        try (TestRun run = bench.run(plan, runOptions.shard)) {
          Results described = run.describe();
          run.discardJournal();
          runOptions.reports.writeJson(described);
        }
      }
      if (!(json && runOptions.stdoutIsData())) {
        PlanText.print(plan, bench.terminal);
      }
      if (whole.tests() == 0) {
        return bench.noTests();
      }
      return plan.broken().isEmpty() ? ExitCode.OK : ExitCode.SETUP_FAILED;
    }
  }
}
