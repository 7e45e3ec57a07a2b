package dev.isorun.internal.runner;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.runner.plan.Variant;
import dev.isorun.internal.runner.project.JavaAgents;
import dev.isorun.internal.runner.report.Reporter;
import dev.isorun.internal.runner.report.RunEvent;
import dev.isorun.internal.runner.results.Journal;
import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.results.ResultsFile;
import dev.isorun.internal.runner.results.RunInfo;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.results.TestResult;
import dev.isorun.internal.runner.schedule.ForkDurations;
import dev.isorun.internal.runner.schedule.ResultMaker;
import dev.isorun.internal.runner.schedule.RunLimits;
import dev.isorun.internal.runner.schedule.Scheduler;
import dev.isorun.internal.runner.select.IdScope;
import dev.isorun.internal.runner.session.Session;
import dev.isorun.internal.runner.support.IoErrors;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One run of a plan, with a journal that holds its results until it is closed. */
public final class TestRun implements AutoCloseable {
  private final Session session;
  private final Plan plan;
  private final RunInfo started;
  private final long startedAt;
  private final ResultMaker maker;
  private final Journal journal;
  private @Nullable RuntimeException failure;

  /** {@code startedAt} is the {@link System#nanoTime} that {@code started} tells of. */
  public TestRun(
      Session session, Plan plan, RunInfo started, long startedAt, List<String> reproArgs) {
    this.session = session;
    this.plan = plan;
    this.started = started;
    this.startedAt = startedAt;
    this.maker = new ResultMaker(session.root(), reproArgs);
    this.journal = Journal.create(session.directory(), started);
  }

  /** Runs it, and returns results even if it could not go on; {@link #checkRan} says why. */
  public Results execute(RunLimits limits, List<Reporter> reporters) {
    ForkDurations durations = new ForkDurations(session.state());
    Scheduler scheduler = new Scheduler(session, limits, maker, journal, reporters, startedAt);
    try {
      session.reserveSpace();
      forEachPlanned(journal::planned);
      plan.forks().stream()
          .filter(PlannedFork::isJvm)
          .collect(Collectors.groupingBy(PlannedFork::variant, Collectors.counting()))
          .forEach(
              (variant, forks) ->
                  session.starters().expect(variant.jvm(1), forks.intValue() * limits.repeat()));
      RunEvent event =
          new RunEvent.RunStarted(started, plan.tests(), plan.forks().size() * limits.repeat());
      reporters.forEach(reporter -> reporter.on(event));
      deleteOldCoverage();
      scheduler.run(plan, durations);
    } catch (IOException e) {
      failure = IoErrors.cannot("write in " + session.directory(), e);
    } catch (SetupException | UsageException e) {
      failure = e;
    }
    session.freeSpace();
    if (scheduler.ranOutOfTime()) {
      session.log().warn("--max-time ended the run");
    }
    durations.save();
    finish(failure == null && !session.host().isCancelled());
    return journal;
  }

  private void deleteOldCoverage() {
    // By identity, because comparing variants would compare their whole class paths.
    Set<Variant> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    for (PlannedFork fork : plan.forks()) {
      Variant variant = fork.variant();
      if (seen.add(variant)) {
        JavaAgents.deleteOldCoverage(variant.jvmArgs(), variant.module().workingDirectory());
      }
    }
  }

  /** Throws what kept the run from going on, if anything did. */
  public void checkRan() {
    if (failure != null) {
      throw failure;
    }
  }

  /** The invocations that were asked for by their index and turned out not to exist. */
  public List<String> missingInvocations() {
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

  /** The tests of which some invocations ran, and the rest could not be resumed. */
  public List<String> cutOffSeries() {
    List<String> cutOff = new ArrayList<>();
    if (journal.summary().notRun() > 0) {
      for (PlannedFork fork : plan.forks()) {
        IdScope scope = fork.variant().scope();
        for (Target target : fork.targets()) {
          String id = target.test().id();
          if (hasInvocations(scope, id)) {
            journal
                .find(scope.id(id))
                .filter(test -> test.status() == Status.NOT_RUN)
                .ifPresent(test -> cutOff.add(test.id()));
          }
        }
      }
    }
    return cutOff;
  }

  private boolean hasInvocations(IdScope scope, String testId) {
    return journal.hasIdStartingWith(scope.bare().id(testId + "["));
  }

  /** The plan in the form of results, in which nothing has run. */
  public Results describe() {
    for (Plan.Broken broken : plan.broken()) {
      journal.record(maker.of(broken.variant(), broken.test(), broken.verdict()));
    }
    forEachPlanned(journal::record);
    for (int i = 0; i < plan.forks().size(); i++) {
      journal.record(i, maker.fork(plan.forks().get(i)));
    }
    finish(false);
    return journal;
  }

  private void forEachPlanned(Consumer<TestResult> action) {
    Verdict notRun = Verdict.of(Verdict.Kind.NOT_RUN, null);
    for (PlannedFork fork : plan.forks()) {
      for (Target target : fork.targets()) {
        action.accept(maker.of(fork.variant(), target.asked(), notRun));
      }
    }
  }

  private void finish(boolean complete) {
    try {
      journal.finish(
          new RunInfo(
              started.startedAt(),
              (System.nanoTime() - startedAt) / 1_000_000,
              complete,
              started.isolation(),
              started.jobs(),
              started.planHash(),
              started.shard(),
              started.projectArgs()));
    } catch (SetupException e) {
      failure = requireNonNullElse(failure, e);
    }
  }

  /** Makes these the state directory's last results, after which the journal is not needed. */
  public void keepAsLast() {
    ResultsFile.write(journal, session.state().results());
    discardJournal();
  }

  /** Keeps a run that only lists from being taken for the last one. */
  public void discardJournal() {
    session.directory().resolve(Journal.FILE_NAME).toFile().delete();
  }

  @Override
  public void close() {
    journal.close();
  }
}
