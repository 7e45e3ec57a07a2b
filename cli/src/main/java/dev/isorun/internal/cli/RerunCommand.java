package dev.isorun.internal.cli;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.config.Selection;
import dev.isorun.internal.runner.console.Terminal;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.runner.results.ResultsFile;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.results.StoredResults;
import dev.isorun.internal.runner.results.TestResult;
import dev.isorun.internal.runner.select.IdScope;
import dev.isorun.internal.runner.select.TestFilter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "rerun", description = "Run what did not pass last time, set up as it was then.")
final class RerunCommand implements Callable<Integer> {
  private static final Set<Status> NOT_PASSED =
      Set.of(Status.FAILED, Status.CRASHED, Status.TIMED_OUT, Status.NOT_RUN);

  @Parameters(arity = "0..1", paramLabel = "PATH", description = RunCommand.PATH_HELP)
  @Nullable Path path;

  @Option(names = "--results", paramLabel = "FILE", description = "Default: the last run's.")
  @Nullable Path results;

  @Mixin PlanOptions planOptions = new PlanOptions();
  @Mixin RunOptions runOptions = new RunOptions();

  @Override
  public Integer call() {
    Terminal terminal = planOptions.output.terminal(runOptions.stdoutIsData());
    if (!planOptions.selection.tests.isEmpty()) {
      throw new UsageException(
          "rerun picks its own tests: narrow them with --exclude, or use run --test");
    }
    Path file = planOptions.state.results(results, requireNonNullElse(path, Path.of("")));
    List<String> ids = new ArrayList<>();
    List<String> recorded;
    try (StoredResults earlier = ResultsFile.open(file)) {
      recorded = earlier.run().projectArgs();
      earlier.forEachTest(NOT_PASSED, test -> ids.add(test.id()));
    }
    if (ids.isEmpty()) {
      terminal.info("Nothing to rerun: no test in " + file + " failed or was left out.");
      return ExitCode.OK;
    }
    Path root = RecordedArgs.root(recorded, path);
    RerunCommand replayed =
        RecordedArgs.reparse(planOptions.command, RecordedArgs.replay(recorded, root, terminal));
    replayed.planOptions.selection.tests = ids.stream().map(TestFilter::exactly).toList();
    try (Workbench bench =
        new Workbench(replayed.planOptions, root, replayed.runOptions::stdoutIsData)) {
      return RunCommand.run(bench, () -> plan(bench, file), replayed.runOptions);
    }
  }

  /** A class that shares state on purpose runs again with all the tests that it ran with. */
  private static Plan plan(Workbench bench, Path file) {
    Plan plan = bench.plan();
    Set<ClassAt> together = new HashSet<>();
    for (PlannedFork fork : plan.forks()) {
      IdScope scope = fork.variant().scope();
      fork.together()
          .forEach(
              name ->
                  together.add(new ClassAt(name, scope.module(), scope.config(), scope.cell())));
    }
    if (together.isEmpty()) {
      return plan;
    }
    Selection failed = bench.request.selection();
    Set<String> tests = new LinkedHashSet<>(failed.tests());
    try (StoredResults earlier = ResultsFile.open(file)) {
      earlier.forEachTest(
          test -> {
            if (ClassAt.around(test).anyMatch(together::contains)) {
              tests.add(TestFilter.exactly(test.id()));
            }
          });
    }
    return bench.plan(
        bench.request.selecting(
            new Selection(List.copyOf(tests), failed.excludes(), failed.tags(), failed.modules())));
  }

  private record ClassAt(
      String name,
      @Nullable String module,
      @Nullable String config,
      Map<String, @Nullable String> cell) {
    /** The test's class, and those that enclose it. */
    static Stream<ClassAt> around(TestResult test) {
      return Stream.iterate(
              requireNonNullElse(test.className(), ""),
              name -> !name.isEmpty(),
              name -> name.substring(0, Math.max(0, name.lastIndexOf('$'))))
          .map(
              name ->
                  new ClassAt(
                      name,
                      test.module(),
                      test.config(),
                      test.cell() == null ? Collections.emptyMap() : test.cell()));
    }
  }
}
