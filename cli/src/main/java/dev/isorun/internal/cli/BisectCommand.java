package dev.isorun.internal.cli;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.console.Terminal;
import dev.isorun.internal.runner.order.Bisector;
import dev.isorun.internal.runner.order.Suite;
import dev.isorun.internal.runner.order.TrialRunner;
import dev.isorun.internal.runner.order.foreign.ForeignRun;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.repro.NoSuchTestException;
import dev.isorun.internal.runner.repro.PlannedTest;
import dev.isorun.internal.runner.results.Finding;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "bisect", description = "Find the tests, and the static field, that break a test.")
final class BisectCommand implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "ID", description = "The test that fails in some orders.")
  String id = "";

  @Parameters(index = "1", arity = "0..1", paramLabel = "PATH", description = RunCommand.PATH_HELP)
  @Nullable Path path;

  @Option(
      names = "--from",
      paramLabel = "FILE_OR_DIR",
      description =
          "Start from the order of another run: its surefire-reports, Maven log or results.")
  List<Path> from = new ArrayList<>();

  @Mixin PlanOptions planOptions = new PlanOptions();
  @Mixin FindingsOptions findingsOptions = new FindingsOptions();

  @Override
  public Integer call() {
    if (id.isBlank()) {
      throw new UsageException("the id is empty: name a test, or use isorun audit to check all");
    }
    id = Terminal.idShownAs(id);
    ForeignRun foreign = from.isEmpty() ? null : ForeignRun.read(from);
    try (Workbench bench = new Workbench(planOptions, path, findingsOptions::stdoutIsData)) {
      List<PlannedTest> all = PlannedTest.allIn(bench.plan());
      List<PlannedTest> named = PlannedTest.named(id, all);
      if (named.isEmpty()) {
        // The selection is that of the suspects, and need not hold the test itself.
        Plan own = bench.plan(bench.request.naming(List.of(id)));
        named = PlannedTest.named(id, PlannedTest.allIn(own));
        if (named.isEmpty()) {
          throw NoSuchTestException.in(own, id);
        }
      }
      return bisect(bench, named, Suite.allIn(all, bench.session.pool()), foreign);
    }
  }

  private int bisect(
      Workbench bench, List<PlannedTest> tests, List<Suite> suites, @Nullable ForeignRun foreign) {
    for (PlannedTest test : tests) {
      if (!test.shares()) {
        throw new UsageException(
            test.id() + " never shares a JVM, so no other test can come before it");
      }
    }
    TrialRunner trialRunner = new TrialRunner(bench.session, bench.terminal, bench.jobs());
    Bisector bisector = new Bisector(trialRunner, bench.terminal, ReproArgs.of(bench, planOptions));
    List<Finding> findings = new ArrayList<>();
    for (PlannedTest test : tests) {
      bisector.bisect(Suite.around(test, suites), test.target(), foreign).ifPresent(findings::add);
    }
    return findingsOptions.finish(bench, trialRunner, findings);
  }
}
