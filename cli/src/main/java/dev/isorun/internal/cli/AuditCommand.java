package dev.isorun.internal.cli;

import dev.isorun.internal.runner.console.Terminal;
import dev.isorun.internal.runner.order.AuditReport;
import dev.isorun.internal.runner.order.Auditor;
import dev.isorun.internal.runner.order.Suite;
import dev.isorun.internal.runner.order.TrialRunner;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.repro.PlannedTest;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "audit", description = "Find every test that depends on the order of a suite.")
final class AuditCommand implements Callable<Integer> {
  @Parameters(arity = "0..1", paramLabel = "PATH", description = RunCommand.PATH_HELP)
  @Nullable Path path;

  @Option(
      names = "--rounds",
      paramLabel = "N",
      description = "Shuffled orders, beside forward and reverse. Default: 4.")
  int rounds = 4;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Of the shuffles. Default: a new one, which is printed.")
  long seed = new Random().nextInt(1_000_000);

  @Mixin PlanOptions planOptions = new PlanOptions();
  @Mixin FindingsOptions findingsOptions = new FindingsOptions();

  @Override
  public Integer call() {
    Numbers.within("--rounds", rounds, 0, 1000);
    try (Workbench bench = new Workbench(planOptions, path, findingsOptions::stdoutIsData)) {
      Plan plan = bench.plan();
      for (Plan.Broken broken : plan.broken()) {
        bench.terminal.warn(
            Terminal.printable(broken.test().id() + " is left out: " + broken.verdict().message()));
      }
      List<Suite> suites = Suite.allIn(PlannedTest.allIn(plan), bench.session.pool());
      if (plan.forks().isEmpty()) {
        return plan.broken().isEmpty() ? bench.noTests() : ExitCode.SETUP_FAILED;
      }
      TrialRunner trialRunner = new TrialRunner(bench.session, bench.terminal, bench.jobs());
      List<String> reproArgs = ReproArgs.of(bench, planOptions);
      AuditReport report = new AuditReport();
      for (Suite suite : suites) {
        new Auditor(trialRunner, bench.terminal, reproArgs, suite, report).audit(rounds, seed);
      }
      report.print(bench.terminal, "--seed " + seed + " --rounds " + rounds);
      return findingsOptions.finish(bench, trialRunner, report.findings());
    }
  }
}
