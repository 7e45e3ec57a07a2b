package dev.isorun.internal.runner.command;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.os.OperatingSystem;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import dev.isorun.internal.runner.console.SearchReporter;
import dev.isorun.internal.runner.console.Terminal;
import dev.isorun.internal.runner.order.AuditReport;
import dev.isorun.internal.runner.order.Auditor;
import dev.isorun.internal.runner.order.Bisector;
import dev.isorun.internal.runner.order.Suite;
import dev.isorun.internal.runner.order.Timeline;
import dev.isorun.internal.runner.order.TrialRunner;
import dev.isorun.internal.runner.order.foreign.ForeignRun;
import dev.isorun.internal.runner.plan.Dependencies;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.report.ReportTargets;
import dev.isorun.internal.runner.report.Reporter;
import dev.isorun.internal.runner.report.ReporterThread;
import dev.isorun.internal.runner.report.SearchEvent;
import dev.isorun.internal.runner.repro.NoSuchTestException;
import dev.isorun.internal.runner.repro.PlannedTest;
import dev.isorun.internal.runner.repro.RecordedArgs;
import dev.isorun.internal.runner.results.Finding;
import dev.isorun.internal.runner.results.ResultsFile;
import dev.isorun.internal.runner.results.RunVerdict;
import dev.isorun.internal.runner.results.StoredResults;
import dev.isorun.internal.runner.schedule.FixtureRunner;
import dev.isorun.internal.runner.session.StateDirectory;
import dev.isorun.internal.runner.workspace.Configuration;
import dev.isorun.internal.runner.workspace.RequestContext;
import dev.isorun.internal.runner.workspace.Run;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Carries out {@link Request.Bisect} and {@link Request.Audit}. */
public final class SearchOrders {
  private SearchOrders() {}

  public static RunVerdict bisect(Request.Bisect request, RequestContext context) {
    if (request.id().isBlank()) {
      throw new UsageException("the id is empty: name a test, or use isorun audit to check all");
    }
    String id = Terminal.idShownAs(request.id());
    ForeignRun foreign = request.from().isEmpty() ? null : ForeignRun.read(request.from());
    try (Run run = open(request.project(), withRecordedBuild(request, id), context)) {
      run.goToPartOf(run.request.naming(List.of(id)));
      Plan plan = run.plan();
      List<PlannedTest> all = PlannedTest.allIn(plan);
      List<PlannedTest> named = subjects(run, id, all);
      List<Suite> suites = Suite.allIn(all, run.session.pool());
      // The selection need not hold the test itself, nor therefore its fixtures.
      boolean incomplete =
          named.get(0).fork().workload().rules() != null && !run.request.isOfAllTests();
      Dependencies dependencies =
          (incomplete ? run.plan(run.request.ofAllTests()) : plan).dependencies();
      return search(
          run,
          plan,
          false,
          trialRunner -> {
            Bisector bisector =
                new Bisector(
                    trialRunner, ReproArgs.forSameSetup(run), suites, timeline(request, run));
            List<Finding> findings = new ArrayList<>();
            for (PlannedTest test : named) {
              List<String> ids = new ArrayList<>(Suite.around(test, suites).ids());
              ids.add(test.id());
              untilInterrupted(
                  trialRunner,
                  dependencies.around(ids),
                  () -> bisector.bisect(test, foreign).ifPresent(findings::add));
            }
            return findings;
          });
    }
  }

  /** The tests with this id, each of which must be one that another could come before. */
  private static List<PlannedTest> subjects(Run run, String id, List<PlannedTest> selected) {
    List<PlannedTest> named = PlannedTest.named(id, selected);
    if (named.isEmpty()) {
      // The selection is that of the suspects, and need not hold the test itself.
      Plan own = run.plan(run.request.naming(List.of(id)));
      named = PlannedTest.named(id, PlannedTest.allIn(own));
      if (named.isEmpty()) {
        throw NoSuchTestException.in(own, id);
      }
    }
    for (PlannedTest test : named) {
      if (!test.shares()) {
        throw new UsageException(
            test.id() + " never shares a JVM, so no other test can come before it");
      }
      String unmet = test.fork().isJvm() ? null : run.session.pool().whyUnmet(test.needs());
      if (unmet != null) {
        throw new UsageException(test.id() + " cannot run here: it " + unmet);
      }
    }
    return named;
  }

  /** A test of the last run may exist only under that run's profiles, tasks or phases. */
  private static Options withRecordedBuild(Request.Bisect request, String id) {
    Options own = request.options();
    Path root = Configuration.root(request.project());
    Path last = StateDirectory.of(root, own).findLastResults().orElse(null);
    if (last == null || own.has(Option.CLASS_PATH)) {
      return own;
    }
    try (StoredResults results = ResultsFile.open(last)) {
      Set<Option<?>> build =
          Set.of(
              Option.INTEGRATION,
              Option.TASK,
              Option.PROFILES,
              Option.BUILD_ARG,
              Option.PRESET,
              Option.BUILD_CONFIG);
      boolean hasTest = results.tests().anyMatch(test -> test.id().contains(id));
      List<String> recorded = hasTest ? results.run().projectArgs() : List.of();
      return new RecordedArgs(recorded).only(build).overriddenBy(own);
    } catch (UsageException unreadable) {
      return own;
    }
  }

  public static RunVerdict audit(Request.Audit request, RequestContext context) {
    if (request.rounds() < 0 || request.rounds() > 1000) {
      throw new UsageException("--rounds must be from 0 to 1000, not " + request.rounds());
    }
    try (Run run = open(request.project(), request.options(), context)) {
      if (run.request.selection().modules().size() != 1 && run.mayHaveTestsInLaterParts()) {
        throw new UsageException(
            "the build has to pause at its tests, so audit checks one execution or task at a time: name it with --module");
      }
      Plan plan = run.plan();
      for (Plan.Broken broken : plan.broken()) {
        run.terminal.warn(
            Terminal.printable(broken.test().id() + " is left out: " + broken.verdict().message()));
      }
      if (plan.forks().isEmpty()) {
        return plan.broken().isEmpty()
            ? run.noTests()
            : new RunVerdict(RunVerdict.Kind.SETUP_FAILED, null);
      }
      List<PlannedTest> all = PlannedTest.allIn(plan);
      List<Suite> suites = Suite.allIn(all, run.session.pool());
      int leftOut = all.size() - suites.stream().mapToInt(suite -> suite.tests().size()).sum();
      String why =
          "programs, tests that always get their own JVM, and tests whose needs are not met";
      if (suites.isEmpty()) {
        return new RunVerdict(
            RunVerdict.Kind.NO_TESTS,
            "nothing to audit: there are only "
                + why
                + ". Name a GoogleTest binary with --gtest or [[gtest]]");
      }
      if (leftOut > 0) {
        run.terminal.info("audit: " + leftOut + " left out (" + why + ")");
      }
      List<String> reproArgs = ReproArgs.forSameSetup(run);
      return search(
          run, plan, true, trialRunner -> audit(request, plan, suites, trialRunner, reproArgs));
    }
  }

  private static List<Finding> audit(
      Request.Audit request,
      Plan plan,
      List<Suite> suites,
      TrialRunner trialRunner,
      List<String> reproArgs) {
    AuditReport report = new AuditReport();
    for (Suite suite : suites) {
      Auditor auditor = new Auditor(trialRunner, reproArgs, suite, report);
      untilInterrupted(
          trialRunner,
          plan.dependencies().around(suite.ids()),
          () -> auditor.audit(request.rounds(), request.seed()));
      for (String id : auditor.unexplained()) {
        trialRunner.report(
            new SearchEvent.Doubted(
                id + " had another verdict in a shared JVM: explain it with isorun bisect"));
      }
    }
    trialRunner.report(
        report.finished(request.seed(), request.rounds(), trialRunner.isInterrupted()));
    return report.findings();
  }

  /** An interrupt ends the search, and what has been found until then is still written. */
  private static void untilInterrupted(
      TrialRunner trialRunner, Dependencies.Around fixtures, Runnable search) {
    try {
      if (!trialRunner.isInterrupted()) {
        FixtureRunner.around(trialRunner.session(), fixtures, search);
      }
    } catch (RuntimeException e) {
      if (!trialRunner.isInterrupted()) {
        throw e;
      }
    }
  }

  /** Of the results that {@code --from} names, or without that option of the last run. */
  private static Timeline timeline(Request.Bisect request, Run run) {
    Optional<Path> results =
        request.from().isEmpty()
            ? run.session.state().findLastResults()
            : request.from().stream().filter(file -> file.toString().endsWith(".json")).findFirst();
    try {
      return results.map(Timeline::read).orElse(Timeline.EMPTY);
    } catch (UsageException e) {
      run.terminal.warn("the last run is not taken into account: " + e.getMessage());
      return Timeline.EMPTY;
    }
  }

  private static Run open(@Nullable Path project, Options given, RequestContext context) {
    ReportTargets targets = targets(given, context);
    targets.check(List.of());
    return new Run(
        Configuration.read(project, given), Run.Goal.RUN_TESTS, context, targets.usesStdout());
  }

  /** A config file's json and html are where the results of runs go, so only the caller's count. */
  private static ReportTargets targets(Options given, RequestContext context) {
    return new ReportTargets(given, context.environment().out());
  }

  /** Carries out a search with the reporters following it, and writes what it has found. */
  private static RunVerdict search(
      Run run, Plan plan, boolean spaced, Function<TrialRunner, List<Finding>> search) {
    if (!OperatingSystem.CURRENT.showsDescriptors()) {
      run.terminal.info("only on Linux can an open file or a bound port be named as the cause");
    }
    List<Reporter> all = new ArrayList<>(run.context.reporters());
    all.add(new SearchReporter(run.terminal, spaced));
    List<Finding> findings;
    try (ReporterThread reporters = new ReporterThread(all, run.session.host()::cancel)) {
      TrialRunner trialRunner = new TrialRunner(run.session, reporters, run.jobs(plan));
      findings = search.apply(trialRunner);
      trialRunner.report(
          new SearchEvent.SearchFinished(
              trialRunner.forks(), (System.nanoTime() - run.startedAt) / 1_000_000));
    }
    targets(run.given, run.context).write(findings);
    return findings.stream().allMatch(finding -> finding.kind() == Finding.Kind.FLAKY)
        ? RunVerdict.PASSED
        : RunVerdict.FAILED;
  }
}
