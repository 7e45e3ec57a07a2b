package dev.isorun.internal.cli;

import dev.isorun.internal.runner.TestRun;
import dev.isorun.internal.runner.console.ConsoleReporter;
import dev.isorun.internal.runner.console.Terminal;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.report.EventStream;
import dev.isorun.internal.runner.report.GithubReporter;
import dev.isorun.internal.runner.report.Reporter;
import dev.isorun.internal.runner.report.RunEvent;
import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.results.Summary;
import dev.isorun.internal.runner.schedule.RunLimits;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "run", description = "Run tests, each in a JVM of its own.")
final class RunCommand implements Callable<Integer> {
  static final String PATH_HELP = "A Maven or Gradle project. Default: the current directory.";

  @Parameters(arity = "0..1", paramLabel = "PATH", description = PATH_HELP)
  @Nullable Path path;

  @Mixin PlanOptions planOptions = new PlanOptions();
  @Mixin RunOptions runOptions = new RunOptions();

  @Override
  public Integer call() {
    try (Workbench bench = new Workbench(planOptions, path, runOptions::stdoutIsData)) {
      return run(bench, bench::plan, runOptions);
    }
  }

  /** Plans, runs and reports; returns the exit code. */
  static int run(Workbench bench, Supplier<Plan> planner, RunOptions options) {
    options.check();
    Plan whole = planner.get();
    Plan plan = options.share(whole);
    RunLimits limits = options.limits(bench.jobs(), plan);
    List<Reporter> reporters = new ArrayList<>();
    if (whole.tests() > 0) {
      reporters.add(new ConsoleReporter(bench.terminal));
    }
    GithubReporter.detect(bench.root, options.stdoutIsData() ? System.err : System.out)
        .ifPresent(reporters::add);
    try (TestRun run = bench.run(plan, options.shard);
        EventStream events = openEvents(options.events)) {
      if (events != null) {
        reporters.add(events);
      }
      Results results = run.execute(limits, reporters);
      try {
        if (whole.tests() > 0) {
          run.keepAsLast();
        } else {
          run.discardJournal();
        }
      } finally {
        // Each may be on another disk than the one that is full.
        reporters.forEach(reporter -> reporter.on(new RunEvent.RunFinished(results)));
        options.reports.write(results, List.of());
      }
      run.checkRan();
      return exitCode(bench, options, run, results, whole);
    }
  }

  private static @Nullable EventStream openEvents(@Nullable Path file) {
    if (file == null) {
      return null;
    }
    return ReportOptions.isStdout(file) ? EventStream.to(System.out) : EventStream.open(file);
  }

  private static int exitCode(
      Workbench bench, RunOptions options, TestRun run, Results results, Plan whole) {
    Summary summary = results.summary();
    if (Interrupts.happened()) {
      return ExitCode.INTERRUPTED;
    }
    if (summary.failures() > 0 || !results.run().complete()) {
      return ExitCode.TESTS_FAILED;
    }
    List<String> cutOff = run.cutOffSeries();
    if (!cutOff.isEmpty()) {
      // A retry has taken back the crash, but not run what it cut off.
      bench.terminal.error(
          "a JVM ended before all invocations of "
              + Terminal.printable(String.join(", ", cutOff))
              + " had run: `isorun rerun` runs them");
      return ExitCode.TESTS_FAILED;
    }
    List<String> missing = run.missingInvocations();
    if (!missing.isEmpty()) {
      bench.terminal.error(
          "no test matched " + String.join(", ", missing) + ": there is no such invocation");
      return ExitCode.NO_TESTS;
    }
    if (whole.tests() == 0 || (summary.total() == 0 && options.shard == null)) {
      return bench.noTests();
    }
    String objection = options.objection(summary);
    if (objection != null) {
      bench.terminal.error(objection);
      return ExitCode.TESTS_FAILED;
    }
    return ExitCode.OK;
  }
}
