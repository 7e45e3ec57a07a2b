package dev.isorun.internal.runner.command;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import dev.isorun.internal.runner.console.ConsoleReporter;
import dev.isorun.internal.runner.plan.Debugging;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.runner.report.EventStream;
import dev.isorun.internal.runner.report.GithubReporter;
import dev.isorun.internal.runner.report.ReportTargets;
import dev.isorun.internal.runner.report.Reporter;
import dev.isorun.internal.runner.report.ReporterThread;
import dev.isorun.internal.runner.report.RunEvent;
import dev.isorun.internal.runner.results.Journal;
import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.results.RunVerdict;
import dev.isorun.internal.runner.schedule.RunLimits;
import dev.isorun.internal.runner.schedule.WholeOutput;
import dev.isorun.internal.runner.support.Cancellation;
import dev.isorun.internal.runner.workspace.Run;
import dev.isorun.internal.runner.workspace.RunEnvironment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The steps that every run of tests shares: it is planned, executed, published and judged. */
final class RunPipeline {
  /** What sets one kind of run apart: which tests it takes, and what becomes of their results. */
  interface TestSource {
    Plan plan();

    /** Called before the results are written, to add the tests that should have run and did not. */
    default void addMissing(Plan whole, Journal results) {}

    /** Keeps the results as the last ones, and writes the reports. */
    default void publish(
        PlanExecution execution, Plan whole, Journal results, ReportTargets targets) {
      // These may be on different disks, of which one is full.
      try {
        if (whole.tests() > 0) {
          execution.keepAsLast();
        } else {
          execution.discardJournal();
        }
      } finally {
        targets.write(results, List.of());
      }
    }

    RunVerdict noTests();

    /** Why the build fails, where no test that runs here can show that it no longer does. */
    default List<String> standingFailures() {
      return List.of();
    }
  }

  private RunPipeline() {}

  /** Plans, runs and reports, all within {@code --max-time}. */
  static RunVerdict run(Run run, TestSource source) {
    ReportTargets targets = new ReportTargets(run.options, run.context.environment().out());
    targets.check(List.of());
    Cancellation cancellation = run.context.cancellation();
    CompletableFuture<Void> deadline =
        startDeadline(run.options.find(Option.MAX_TIME), cancellation);
    try {
      Plan whole;
      try {
        whole = source.plan();
      } catch (SetupException e) {
        if (cancellation.reason() != Cancellation.Reason.TIME_LIMIT) {
          throw e;
        }
        whole = Plan.of(List.of(), List.of());
      }
      return execute(run, source, whole, targets);
    } finally {
      deadline.cancel(false);
    }
  }

  private static CompletableFuture<Void> startDeadline(
      @Nullable Duration limit, Cancellation cancellation) {
    return limit == null
        ? new CompletableFuture<>()
        : CompletableFuture.runAsync(
            () -> cancellation.cancel(Cancellation.Reason.TIME_LIMIT),
            CompletableFuture.delayedExecutor(limit.toMillis(), TimeUnit.MILLISECONDS));
  }

  private static RunVerdict execute(Run run, TestSource source, Plan first, ReportTargets targets) {
    List<Plan> parts = new ArrayList<>(List.of(first));
    Plan whole = first;
    Plan plan = debugged(run, run.ownPartOf(whole));
    RunLimits limits = limits(run, plan);
    try (PlanExecution execution = new PlanExecution(run, plan);
        // One stream serves all rounds of a watch, as one of its reporters.
        EventStream events = run.goal == Run.Goal.WATCH ? null : targets.openEvents()) {
      Journal results;
      try (ReporterThread reporters =
          new ReporterThread(reporters(run, whole, targets, events), run.session.host()::cancel)) {
        results =
            execution.execute(
                limits,
                reporters,
                soFar -> nextPart(run, source, parts, soFar, execution.wholeOutput()),
                () ->
                    Stream.concat(
                            source.standingFailures().stream(), run.parts.failedSteps().stream())
                        .toList());
        whole = parts.stream().reduce(Plan::followedBy).orElse(first);
        try {
          try {
            source.addMissing(whole, results);
          } finally {
            source.publish(execution, whole, results, targets);
          }
        } finally {
          reporters.send(() -> new RunEvent.RunFinished(results));
        }
      }
      execution.checkRan();
      if (!results.run().complete()
          && run.context.cancellation().reason() == Cancellation.Reason.TIME_LIMIT) {
        run.terminal.warn(
            "--max-time ended the run" + (whole.tests() == 0 ? " before any test started" : ""));
      }
      if (run.goal == Run.Goal.STAND_FOR_BUILD
          && results.summary().failures() > 0
          && execution.unforgivable() == null
          && BuildJudge.ignoresEveryFailure(whole, results)) {
        run.terminal.warn("the build ignores failed tests, so they do not fail this run");
        return BuildJudge.apartFromFailures(results, limits.maxIsBuilds());
      }
      return verdict(source, whole, execution, results);
    }
  }

  /**
   * The forks of the build's next execution, if it has one. Adds its whole plan to {@code parts}.
   */
  private static Optional<Plan> nextPart(
      Run run, TestSource source, List<Plan> parts, Journal soFar, WholeOutput output) {
    if (run.session.host().isStopping()) {
      if (run.parts.hasNext()) {
        run.terminal.warn("the build's later executions, if it has any, did not run");
      }
      return Optional.empty();
    }
    try {
      run.parts.answer(soFar, output);
      Optional<Plan> next = run.nextPart() ? Optional.of(source.plan()) : Optional.empty();
      next.ifPresent(parts::add);
      return next.map(part -> debugged(run, run.ownPartOf(part)));
    } catch (SetupException e) {
      if (run.context.cancellation().reason() == null) {
        throw e;
      }
      return Optional.empty();
    }
  }

  /** Adds what only the plan can tell: that something which was asked for does not exist. */
  private static RunVerdict verdict(
      TestSource source, Plan whole, PlanExecution execution, Results results) {
    RunVerdict verdict = RunVerdict.of(results);
    if (results.summary().failures() > 0
        || !results.run().complete()
        || execution.unforgivable() != null) {
      return verdict;
    }
    List<String> missing = execution.missingInvocations();
    if (!missing.isEmpty()) {
      return new RunVerdict(
          RunVerdict.Kind.NO_TESTS,
          "no test matched " + String.join(", ", missing) + ": there is no such invocation");
    }
    return whole.tests() == 0 || verdict.kind() == RunVerdict.Kind.NO_TESTS
        ? source.noTests()
        : verdict;
  }

  private static Plan debugged(Run run, Plan plan) {
    Integer port = Debugging.port(run.options);
    if (port == null || plan.forks().isEmpty()) {
      return plan;
    }
    if (plan.forks().size() > 1) {
      throw new UsageException(
          "--debug is for one JVM, and this run has %d: select one test with --test, or add --isolation none"
              .formatted(plan.forks().size()));
    }
    if (port == 0) {
      throw new UsageException("--debug-port 0 works only with repro: name a port");
    }
    PlannedFork fork = Debugging.of(plan.forks().get(0), port);
    run.terminal.notice("The test's JVM waits for a debugger on 127.0.0.1:" + port);
    return plan.with(List.of(fork));
  }

  private static RunLimits limits(Run run, Plan plan) {
    Options options = run.options;
    int repeat = options.get(Option.REPEAT, 1);
    if (repeat > 1 && plan.variants().stream().anyMatch(variant -> variant.retries() > 0)) {
      throw new UsageException("retries would hide the failure rate of --repeat: add --retries 0");
    }
    Plan.checkSize((long) plan.tests() * repeat);
    int limitOfBuild = BuildJudge.failureLimit(plan, run.parts.hasNext());
    int maxFailures =
        options.isSet(Option.FAIL_FAST) ? 1 : options.get(Option.MAX_FAILURES, limitOfBuild);
    return new RunLimits(
        run.jobs(plan),
        maxFailures,
        repeat,
        !options.isSet(Option.FAIL_FAST) && options.find(Option.MAX_FAILURES) == null);
  }

  private static List<Reporter> reporters(
      Run run, Plan whole, ReportTargets targets, @Nullable EventStream events) {
    RunEnvironment environment = run.context.environment();
    List<Reporter> reporters = new ArrayList<>(run.context.reporters());
    if (whole.tests() > 0) {
      reporters.add(new ConsoleReporter(run.terminal, run.session.cloning()::couldShareSetUp));
    }
    GithubReporter.detect(
            run.root,
            targets.usesStdout() ? environment.err() : environment.out(),
            environment.variables())
        .ifPresent(reporters::add);
    if (events != null) {
      reporters.add(events);
    }
    return reporters;
  }
}
