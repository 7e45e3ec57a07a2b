package dev.isorun.internal.runner.command;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.runner.affected.Reuse;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.runner.plan.Variant;
import dev.isorun.internal.runner.project.JavaAgents;
import dev.isorun.internal.runner.report.ReporterThread;
import dev.isorun.internal.runner.report.RunEvent;
import dev.isorun.internal.runner.results.Journal;
import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.results.ResultsFile;
import dev.isorun.internal.runner.results.RunInfo;
import dev.isorun.internal.runner.results.TestResult;
import dev.isorun.internal.runner.schedule.ForkDurations;
import dev.isorun.internal.runner.schedule.ResultMaker;
import dev.isorun.internal.runner.schedule.RunLimits;
import dev.isorun.internal.runner.schedule.Scheduler;
import dev.isorun.internal.runner.schedule.WholeOutput;
import dev.isorun.internal.runner.select.IdScope;
import dev.isorun.internal.runner.session.Session;
import dev.isorun.internal.runner.support.IoErrors;
import dev.isorun.internal.runner.workspace.Run;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One run of a plan, with a journal that holds its results until it is closed. */
public final class PlanExecution implements AutoCloseable {
  private final Session session;
  private Plan plan;
  private Reuse reuse;
  private final RunInfo started;
  private final long startedAt;
  private final ResultMaker maker;
  private final Journal journal;
  private final List<String> buildFailures = new ArrayList<>();
  private @Nullable RuntimeException failure;
  private @Nullable String fatal;

  public PlanExecution(Run run, Plan plan) {
    this(
        run.session,
        plan,
        run.infoOf(plan),
        run.startedAt,
        ReproArgs.forLastResults(run.session.state()));
    reuse = Reuse.of(run.session, run.options, run.workspace.cache().directory());
    if (run.goal == Run.Goal.WATCH) {
      reuse.watch(run.workspace.writtenByTests(), run.workspace.loadedClasses());
    }
  }

  /** {@code startedAt} is the {@link System#nanoTime} at which the command began. */
  public PlanExecution(
      Session session, Plan plan, RunInfo started, long startedAt, List<String> reproArgs) {
    this.session = session;
    this.reuse = Reuse.none(session);
    this.plan = plan;
    this.started = started;
    this.startedAt = startedAt;
    this.maker = new ResultMaker(session.root(), reproArgs);
    this.journal = Journal.create(session.directory(), started);
  }

  /**
   * Runs it and the parts that follow it, and returns results even if it could not go on; {@link
   * #checkRan} says why.
   *
   * @param otherFailures asked at the end, for what else has failed the build, such as a step after
   *     tests
   */
  public Journal execute(
      RunLimits limits,
      ReporterThread reporters,
      Function<Journal, Optional<Plan>> laterParts,
      Supplier<List<String>> otherFailures) {
    ForkDurations durations = new ForkDurations(session.state());
    Scheduler scheduler =
        new Scheduler(session, limits, reuse, maker, journal, reporters, startedAt);
    try {
      session.reserveSpace();
      announce(plan, limits, reporters);
      scheduler.run(plan, durations);
      buildFailures.addAll(scheduler.overruns());
      for (Optional<Plan> part = laterParts.apply(journal);
          part.isPresent();
          part = laterParts.apply(journal)) {
        plan = plan.followedBy(part.get());
        if (part.get().tests() > 0) {
          announce(part.get(), limits, reporters);
          scheduler.run(part.get(), durations);
          buildFailures.addAll(scheduler.overruns());
        }
      }
    } catch (IOException e) {
      failure = IoErrors.cannot("write in " + session.directory(), e);
    } catch (SetupException | UsageException e) {
      failure = e;
    }
    session.freeSpace();

    durations.save();
    fatal = scheduler.fatal();
    buildFailures.addAll(reuse.finish());
    buildFailures.addAll(BuildJudge.excessFlakes(plan, journal));
    buildFailures.addAll(BuildJudge.unforgivenSetUps(plan, journal));
    // These quote what the build has printed.
    otherFailures.get().forEach(text -> buildFailures.add(maker.masked(text, plan.variants())));
    finish(failure == null && !session.host().isCancelled());
    return journal;
  }

  private void announce(Plan part, RunLimits limits, ReporterThread reporters) {
    forEachPlanned(part, journal::planned);
    RunEvent event =
        new RunEvent.RunStarted(started, part.tests(), part.forks().size() * limits.repeat());
    reporters.send(() -> event);
    for (Variant variant : part.variants()) {
      JavaAgents.deleteOldCoverage(variant.jvmArgs(), variant.module().workingDirectory());
    }
  }

  WholeOutput wholeOutput() {
    return maker.wholeOutput();
  }

  /** What fails the build even if it ignores failed tests; null if nothing does. */
  @Nullable String unforgivable() {
    return buildFailures.isEmpty() ? fatal : buildFailures.get(0);
  }

  /** Throws what kept the run from going on, if anything did. */
  public void checkRan() {
    if (failure != null) {
      throw failure;
    }
  }

  /** The invocations that were asked for by their index and turned out not to exist. */
  List<String> missingInvocations() {
    List<String> missing = new ArrayList<>();
    for (PlannedFork fork : plan.forks()) {
      IdScope scope = fork.variant().scope();
      for (Target target : fork.targets()) {
        String asked = target.asked().id();
        if (!asked.equals(target.test().id())
            && journal.find(scope.id(asked)).isEmpty()
            && journal.find(scope.id(target.test().id())).isEmpty()
            && !hasInvocations(scope, asked)) {
          missing.add(scope.id(asked));
        }
      }
    }
    return missing;
  }

  private boolean hasInvocations(IdScope scope, String testId) {
    return journal.hasIdStartingWith(scope.bare().id(testId) + "[");
  }

  /** The plan in the form of results, in which nothing has run. */
  Results describe() {
    for (Plan.Broken broken : plan.broken()) {
      journal.record(maker.of(broken.variant(), broken.test(), broken.verdict()));
    }
    forEachPlanned(plan, journal::record);
    for (int i = 0; i < plan.forks().size(); i++) {
      journal.record(i, maker.fork(plan.forks().get(i)));
    }
    finish(false);
    return journal;
  }

  private void forEachPlanned(Plan part, Consumer<TestResult> action) {
    Verdict notRun = Verdict.of(Verdict.Kind.NOT_RUN, null);
    for (PlannedFork fork : part.forks()) {
      for (Target target : fork.targets()) {
        action.accept(maker.of(fork.variant(), target.asked(), notRun));
      }
    }
  }

  private void finish(boolean complete) {
    try {
      journal.finish(
          started.endedAfter(
              (System.nanoTime() - startedAt) / 1_000_000, complete, List.copyOf(buildFailures)));
    } catch (SetupException e) {
      failure = requireNonNullElse(failure, e);
    }
  }

  /** Makes these the state directory's last results, after which the journal is not needed. */
  void keepAsLast() {
    ResultsFile.write(journal, session.state().results());
    discardJournal();
  }

  /** Deletes the journal, so that later commands do not take this for the last run. */
  void discardJournal() {
    session.directory().resolve(Journal.FILE_NAME).toFile().delete();
  }

  @Override
  public void close() {
    journal.close();
  }
}
