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
import dev.isorun.internal.runner.workspace.RequestContext;
import dev.isorun.internal.runner.workspace.Run;
import dev.isorun.internal.runner.workspace.RunEnvironment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Carries out {@link Request.Run}, and the part of {@link Request.Rerun} that is the same. */
public final class RunPipeline {
  /** Which tests to run. */
  interface TestSource {
    Plan plan();

    /** Called before the results are written, to add the tests that should have run and did not. */
    default void addMissing(Plan whole, Journal results) {}

    /** Keeps the results as the last ones, and writes the reports. */
    default void publish(PlanExecution run, Plan whole, Journal results, ReportTargets targets) {
      // These may be on different disks, of which one is full.
      try {
        if (whole.tests() > 0) {
          run.keepAsLast();
        } else {
          run.discardJournal();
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

    /** Whether the verdict is to be the build's, where that ignores failed tests. */
    default boolean standsForBuild() {
      return false;
    }
  }

  private RunPipeline() {}

  public static RunVerdict run(Request.Run request, RequestContext caller) {
    Path handover = request.options().find(Option.BUILD_FACTS);
    if (handover != null) {
      return RunForBuild.run(request, handover, caller);
    }
    try {
      return RunTests.run(request, Options.NONE, caller);
    } catch (BuildOptions.FoundInPom found) {
      return RunTests.run(request, found.options, caller);
    }
  }

  /** Plans, runs and reports, all within {@code --max-time}. */
  public static RunVerdict run(Run context, TestSource source) {
    ReportTargets targets = new ReportTargets(context.options, context.caller.environment().out());
    targets.check(List.of());
    Cancellation cancellation = context.caller.cancellation();
    CompletableFuture<Void> deadline =
        startDeadline(context.options.find(Option.MAX_TIME), cancellation);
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
      return execute(context, source, whole, targets);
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

  private static RunVerdict execute(
      Run context, TestSource source, Plan first, ReportTargets targets) {
    List<Plan> parts = new ArrayList<>(List.of(first));
    Plan whole = first;
    Plan plan = debugged(context, context.ownPartOf(whole));
    RunLimits limits = limits(context, plan);
    try (PlanExecution run = new PlanExecution(context, plan);
        EventStream events = targets.openEvents()) {
      Journal results;
      try (ReporterThread reporters =
          new ReporterThread(
              reporters(context, whole, targets, events), context.session.host()::cancel)) {
        results =
            run.execute(
                limits,
                reporters,
                soFar -> nextPart(context, source, parts, soFar, run.wholeOutput()),
                () ->
                    Stream.concat(
                            source.standingFailures().stream(), context.failedSteps().stream())
                        .toList());
        whole = parts.stream().reduce(Plan::followedBy).orElse(first);
        try {
          try {
            source.addMissing(whole, results);
          } finally {
            source.publish(run, whole, results, targets);
          }
        } finally {
          reporters.send(() -> new RunEvent.RunFinished(results));
        }
      }
      run.checkRan();
      if (!results.run().complete()
          && context.caller.cancellation().reason() == Cancellation.Reason.TIME_LIMIT) {
        context.terminal.warn(
            "--max-time ended the run" + (whole.tests() == 0 ? " before any test started" : ""));
      }
      if (source.standsForBuild()
          && results.summary().failures() > 0
          && run.unforgivable() == null
          && BuildJudge.ignoresEveryFailure(whole, results)) {
        context.terminal.warn("the build ignores failed tests, so they do not fail this run");
        return BuildJudge.apartFromFailures(
            results, limits.maxFailures() == BuildJudge.failureLimit(plan, context.hasPaused()));
      }
      return verdict(source, whole, run, results);
    }
  }

  /**
   * The forks of the build's next execution, if it has one. Adds its whole plan to {@code parts}.
   */
  private static Optional<Plan> nextPart(
      Run context, TestSource source, List<Plan> parts, Journal soFar, WholeOutput output) {
    if (context.session.host().isStopping()) {
      if (context.hasNextPart()) {
        context.terminal.warn("the build's later executions, if it has any, did not run");
      }
      return Optional.empty();
    }
    try {
      context.answerBuild(soFar, output);
      Optional<Plan> next = context.nextPart() ? Optional.of(source.plan()) : Optional.empty();
      next.ifPresent(parts::add);
      return next.map(part -> debugged(context, context.ownPartOf(part)));
    } catch (SetupException e) {
      if (context.caller.cancellation().reason() == null) {
        throw e;
      }
      return Optional.empty();
    }
  }

  /** Adds what only the plan can tell: that something which was asked for does not exist. */
  private static RunVerdict verdict(
      TestSource source, Plan whole, PlanExecution run, Results results) {
    RunVerdict verdict = RunVerdict.of(results);
    if (results.summary().failures() > 0
        || !results.run().complete()
        || run.unforgivable() != null) {
      return verdict;
    }
    List<String> missing = run.missingInvocations();
    if (!missing.isEmpty()) {
      return new RunVerdict(
          RunVerdict.Kind.NO_TESTS,
          "no test matched " + String.join(", ", missing) + ": there is no such invocation");
    }
    return whole.tests() == 0 || verdict.kind() == RunVerdict.Kind.NO_TESTS
        ? source.noTests()
        : verdict;
  }

  private static Plan debugged(Run context, Plan plan) {
    Integer port = Debugging.port(context.options);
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
    context.terminal.notice("The test's JVM waits for a debugger on 127.0.0.1:" + port);
    return plan.with(List.of(fork));
  }

  private static RunLimits limits(Run context, Plan plan) {
    Options options = context.options;
    int repeat = options.get(Option.REPEAT, 1);
    if (repeat > 1 && plan.variants().stream().anyMatch(variant -> variant.retries() > 0)) {
      throw new UsageException("retries would hide the failure rate of --repeat: add --retries 0");
    }
    Plan.checkSize((long) plan.tests() * repeat);
    int maxFailures =
        options.isSet(Option.FAIL_FAST)
            ? 1
            : options.get(Option.MAX_FAILURES, BuildJudge.failureLimit(plan, context.hasPaused()));
    return new RunLimits(context.jobs(plan), maxFailures, repeat);
  }

  private static List<Reporter> reporters(
      Run context, Plan whole, ReportTargets targets, @Nullable EventStream events) {
    RunEnvironment environment = context.caller.environment();
    List<Reporter> reporters = new ArrayList<>(context.caller.reporters());
    if (whole.tests() > 0) {
      reporters.add(
          new ConsoleReporter(context.terminal, context.session.starters()::couldShareSetUp));
    }
    GithubReporter.detect(
            context.root,
            targets.usesStdout() ? environment.err() : environment.out(),
            environment.variables())
        .ifPresent(reporters::add);
    if (events != null) {
      reporters.add(events);
    }
    return reporters;
  }
}
