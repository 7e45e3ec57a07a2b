package dev.isorun.internal.runner.schedule;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.clone.NextStep;
import dev.isorun.internal.fork.clone.plan.ClonePlan;
import dev.isorun.internal.fork.clone.plan.StartOrder;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.fork.process.Exit;
import dev.isorun.internal.runner.affected.PlanRecords;
import dev.isorun.internal.runner.affected.Reuse;
import dev.isorun.internal.runner.plan.Dependencies;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.runner.plan.Variant;
import dev.isorun.internal.runner.plan.Workload;
import dev.isorun.internal.runner.project.ClassOrder;
import dev.isorun.internal.runner.report.ReporterThread;
import dev.isorun.internal.runner.results.ForkRecord;
import dev.isorun.internal.runner.results.Journal;
import dev.isorun.internal.runner.session.Session;
import dev.isorun.internal.runner.support.Cancellation;
import dev.isorun.internal.runner.support.Parallel;
import dev.isorun.internal.worker.protocol.Protocol;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a plan's forks, as they are admitted, until all are done or the run has to end. */
public final class Scheduler {
  private final Session session;
  private final RunLimits limits;
  private final Reuse reuse;
  private final ForkStarts starts;
  private final Spares spares;
  private final ResultMaker maker;
  private final Recorder recorder;
  private final AtomicInteger forkIndex = new AtomicInteger();
  private final AtomicReference<@Nullable String> fatal = new AtomicReference<>();
  private final TimeLimitCheck timeLimits;
  private final long startedAt;
  private int maxFailures;
  private boolean begun;

  /** Whether a failure so far may be one that its build ignores. */
  private boolean anyIgnored;

  /** {@code startedAt} is the run's {@link System#nanoTime}, from which its time counts. */
  public Scheduler(
      Session session,
      RunLimits limits,
      Reuse reuse,
      ResultMaker maker,
      Journal journal,
      ReporterThread reporters,
      long startedAt) {
    this.session = session;
    this.limits = limits;
    this.reuse = reuse;
    this.maxFailures = limits.maxFailures();
    this.starts = new ForkStarts(session, limits.jobs());
    this.spares = new Spares(session, limits.jobs());
    this.maker = maker;
    this.recorder = new Recorder(journal, reporters, limits.repeat() > 1);
    this.timeLimits = new TimeLimitCheck(session);
    this.startedAt = startedAt;
  }

  /** The first thing that has happened which no build forgives; null if nothing has. */
  public @Nullable String fatal() {
    return fatal.get();
  }

  private void noteFatal(Variant variant, String what) {
    if (variant.module().policy().isJudged()) {
      fatal.compareAndSet(null, what);
    }
  }

  /** How the forks run since the last call go over their build's time limits. May run a fork. */
  public List<String> overruns() {
    return timeLimits.overruns(recorder.failures() > 0 && !anyIgnored);
  }

  /** Gives every test of the plan a result, if only {@code notRun}, also when it throws. */
  public void run(Plan plan, ForkDurations durations) {
    anyIgnored |=
        Stream.concat(plan.variants().stream(), plan.broken().stream().map(Plan.Broken::variant))
            .anyMatch(variant -> variant.module().policy().ignoresFailures());
    if (begun && anyIgnored && limits.maxIsBuilds()) {
      // The limit was an earlier module's. The build goes on after the failures of this one.
      maxFailures = Integer.MAX_VALUE;
    }
    begun = true;
    for (Plan.Broken broken : plan.broken()) {
      recorder.record(maker.of(broken.variant(), broken.test(), broken.verdict()), false);
      noteFatal(broken.variant(), broken.test().id() + " could not be loaded");
    }
    stopAtFailureLimit();
    JobListener.Shared shared =
        new JobListener.Shared(
            recorder,
            maker,
            plan.late(),
            new SeriesCheck(plan.late()),
            new TearDownCheck(plan),
            new ReusedForks(reuse, recorder, maker, plan.late()),
            this::stopAtFailureLimit);
    starts.noteOrder(plan.forks());
    boolean keepsOrder = keepsOrder(plan.forks().stream());
    List<PlannedFork> forks = keepsOrder ? plan.forks() : durations.longestFirst(plan.forks());
    reuse.begin(plan);
    List<Job> round = shared.reused().without(forks, keepsOrder).stream().map(Job::first).toList();
    List<Job> jobs =
        Collections.nCopies(limits.repeat(), round).stream().flatMap(List::stream).toList();
    while (!jobs.isEmpty()) {
      try {
        runAll(jobs, plan.dependencies(), shared, durations);
        runAll(shared.tearDowns().trials(), Dependencies.NONE, shared, durations);
      } finally {
        jobs = shared.tearDowns().settle();
      }
    }
    runAll(shared.series().jobs(), Dependencies.NONE, shared, durations);
    starts.sayWhichRanByClass();
  }

  /** CTest keeps its own order unless it runs tests side by side. */
  private boolean keepsOrder(Stream<PlannedFork> forks) {
    return forks.anyMatch(
        fork ->
            fork.variant().module().order() != ClassOrder.ANY
                || (limits.jobs() == 1 && fork.workload().rules() != null));
  }

  private void runAll(
      List<Job> jobs,
      Dependencies dependencies,
      JobListener.Shared shared,
      ForkDurations durations) {
    if (jobs.isEmpty()) {
      return;
    }
    DependencyGate gate =
        new DependencyGate(
            jobs, dependencies, limits.jobs() > 1 && session.overlaps().keepsApart());
    JobQueue queue = queue(gate.first());
    try (spares) {
      Parallel.onThreads(
          limits.jobs(),
          thread -> {
            for (JobQueue.Entry entry = next(queue); entry != null; entry = next(queue)) {
              if (entry.grant().step() instanceof NextStep.BuildTemplate build) {
                build.work().run();
                queue.finishBuilding(entry);
              } else {
                runJob(entry, queue, gate, shared, durations);
              }
            }
          },
          () -> {
            session.host().cancel();
            queue.close();
          });
      cleanUp(gate, shared, durations);
    } catch (RuntimeException e) {
      session.freeSpace();
      try {
        Stream.concat(queue.left().stream(), gate.left().stream())
            .forEach(job -> recordNotRun(job, "the run could not go on"));
      } catch (SetupException full) {
        e.addSuppressed(full);
      }
      throw e;
    }
    Stream.concat(queue.left().stream(), gate.left().stream())
        .forEach(job -> recordNotRun(job, whyNotRun()));
    if (!queue.left().isEmpty() && !session.host().isStopping()) {
      throw new SetupException("every slot is held by a process that cannot be ended");
    }
  }

  /** A run that stops at a failure still cleans up the fixtures that it has set up. */
  private void cleanUp(DependencyGate gate, JobListener.Shared shared, ForkDurations durations) {
    for (Job job : gate.cleanUpsDue()) {
      if (!session.host().isCancelled()) {
        JobQueue own = queue(List.of(job));
        DependencyGate open = new DependencyGate(List.of(), Dependencies.NONE, false);
        runJob(requireNonNull(own.poll()), own, open, shared, durations);
      }
    }
  }

  /** Working out what each fork claims is the first use of the launcher. */
  private JobQueue queue(List<Job> jobs) {
    try {
      List<JobQueue.Queued> planned = plan(jobs);
      return new JobQueue(
          keepsOrder(jobs.stream().map(Job::fork))
              ? planned
              : StartOrder.of(planned, JobQueue.Queued::plan),
          limits.jobs(),
          session.pool(),
          starts::next,
          starts::reachOf,
          this::runsByClass);
    } catch (SetupException e) {
      jobs.forEach(job -> recordNotRun(job, "the run could not go on"));
      throw e;
    }
  }

  private List<JobQueue.Queued> plan(List<Job> jobs) {
    Iterator<Optional<ClonePlan>> plans =
        starts
            .plan(jobs.stream().map(job -> starts.request(job.fork(), reason(job))).toList())
            .iterator();
    return jobs.stream().map(job -> new JobQueue.Queued(job, plans.next())).toList();
  }

  private boolean runsByClass(PlannedFork fork) {
    return limits.repeat() == 1 && starts.runsByClass(fork);
  }

  private ForkStarts.Reason reason(Job job) {
    if (job.isCheck()) {
      return ForkStarts.Reason.TRIAL;
    }
    return job.goal() == Job.Goal.RUN && limits.repeat() == 1
        ? ForkStarts.Reason.FIRST_RUN
        : ForkStarts.Reason.RERUN;
  }

  private JobQueue.@Nullable Entry next(JobQueue queue) {
    if (session.host().isStopping()) {
      queue.close();
    }
    return queue.take();
  }

  private void runJob(
      JobQueue.Entry admitted,
      JobQueue queue,
      DependencyGate gate,
      JobListener.Shared shared,
      ForkDurations durations) {
    // Another cell may have run the same tests meanwhile.
    PlanRecords.Decision decision = shared.reused().decide(admitted);
    if (shared.reused().take(admitted.planned(), decision)) {
      queue.finish(admitted, List.of(), false);
      return;
    }
    ClassJoiner joiner = new ClassJoiner(queue, admitted);
    joiner.joinBeforeStart(this::runsByClass);
    JobQueue.Entry entry = joiner.entry();
    int slot = session.slots().of(entry.grant().slot());
    Job job = entry.job();
    int index = forkIndex.getAndIncrement();
    long startMs = elapsedMs();
    JobListener listener = new JobListener(job, entry.planned(), index, shared);
    Reuse.Witness witness = reuse.witness(admitted.planned(), decision);
    listener.alsoTell(witness);
    int allowedFailures =
        job.mayBeRetried() || job.goal() != Job.Goal.RUN
            ? Integer.MAX_VALUE
            : Math.max(1, maxFailures - recorder.failures());
    List<JobQueue.Queued> next = List.of(new JobQueue.Queued(job, Optional.empty()));
    boolean completed = false;
    boolean retire = false;
    ForkRunner.Ended ended;
    try {
      ForkRunner runner =
          new ForkRunner(session, job.fork(), entry.grant(), allowedFailures).using(spares);
      listener.takeRestOfClassFrom(
          () -> joiner.joinWhileRunning(runner, listener, starts::sharesApplication));
      try {
        ended = runner.run(listener, durations.wasBrief(job.fork()));
      } finally {
        entry = joiner.entry();
        job = entry.job();
        next = List.of(new JobQueue.Queued(job, Optional.empty()));
      }
      Exit exit = ended.report().exit();
      witness.ended(
          entry == admitted
              && ended.report().remaining().isEmpty()
              && exit.cause() == Exit.Cause.ITSELF
              && exit.leftovers().isEmpty());
      retire = !ended.report().exit().survivors().isEmpty();
      List<Job> followUps = new ArrayList<>(job.continuations(ended.report().remaining()));
      List<Job> retries = listener.retries(ended.report().exit());
      followUps.addAll(retries);
      listener.ended(ended.report());
      if (retries.isEmpty()
          && job.goal() != Job.Goal.TRY_TEAR_DOWN
          && job.fork().workload().equals(Workload.TESTS)
          && ended.report().exit().wasFatal()) {
        List<String> begun = listener.order;
        String last = begun.isEmpty() ? job.fork().ids().get(0) : begun.get(begun.size() - 1);
        noteFatal(job.fork().variant(), "a JVM died or timed out around " + last);
      }
      followUps.addAll(job.retriesByName(entry.planned(), listener.displaced.values()));
      next = plan(followUps);
      if (reason(job) == ForkStarts.Reason.FIRST_RUN && starts.findsSlowSetUp(job.fork(), exit)) {
        planRestOfClassAgain(admitted, queue);
      }
      release(gate, entry.planned(), followUps.isEmpty(), index, queue);
      completed = true;
    } finally {
      if (session.host().isStopping() || !completed) {
        queue.close();
      }
      queue.finish(entry, next, retire);
    }
    Variant variant = job.fork().variant();
    if (job.goal() == Job.Goal.COMPLETE_SERIES
        && !(ended.report().exit().said(Protocol.DONE)
            && ended.report().remaining().isEmpty()
            && shared.series().isWhole(job))) {
      recordUnchecked(job);
    }
    if (job.goal() == Job.Goal.RUN) {
      recorder.resumed(variant, ended.report().remaining(), 1);
      if (job.fork() != entry.planned()) {
        recorder.resumed(variant, job.fork().targets(), -1);
      }
    }
    ForkRecord record = maker.fork(variant, ended, slot, startMs, listener.order);
    recorder.record(index, record, queue.done(), queue.total() + gate.size());
    if (job.goal() == Job.Goal.RUN
        && job.fork() == entry.planned()
        && ended.report().exit().cause() != Exit.Cause.CANCELLED) {
      durations.record(job.fork(), record.durationMs());
      if (limits.repeat() == 1) {
        timeLimits.note(job.fork(), ended.report(), listener.rerunMs());
      }
    } else if (job.goal() == Job.Goal.RETRY && job.fork().variant().rerunsAsBuild()) {
      timeLimits.noteRerun(job.fork(), ended.report());
    }
    if (retire) {
      session.log().warn("slot " + slot + " is retired: one of its processes cannot be ended");
    }
  }

  private void planRestOfClassAgain(JobQueue.Entry entry, JobQueue queue) {
    String testClass = entry.planned().targets().get(0).scanClass();
    queue.add(
        plan(
            queue.withdraw(
                entry,
                (job, planned) ->
                    job.goal() == Job.Goal.RUN
                        && job.fork() == planned
                        && planned.targets().get(0).scanClass().equals(testClass))));
  }

  /** Queues the jobs that have waited for the attempt in fork number {@code index}. */
  private void release(
      DependencyGate gate, PlannedFork fork, boolean last, int index, JobQueue queue) {
    DependencyGate.Released released =
        gate.ended(
            fork,
            last,
            () ->
                !recorder.wentWellIn(
                    ResultMaker.id(fork.variant(), fork.targets().get(0).test().id()), index));
    released.blocked().forEach(this::recordNotRun);
    released.blocked().values().forEach(why -> session.log().warn("some tests do not run: " + why));
    if (!released.ready().isEmpty()) {
      queue.add(plan(released.ready()));
    }
  }

  private void stopAtFailureLimit() {
    if (recorder.failures() >= maxFailures) {
      session.host().stop();
    }
  }

  private String whyNotRun() {
    if (session.cancellation().reason() == Cancellation.Reason.TIME_LIMIT) {
      return "the run reached --max-time";
    }
    return session.host().isCancelled()
        ? "the run was interrupted"
        : "the run ended after a failure";
  }

  private void recordNotRun(Job job, String reason) {
    Variant variant = job.fork().variant();
    if (job.goal() == Job.Goal.COMPLETE_SERIES) {
      recordUnchecked(job);
    }
    for (Target target : job.fork().targets()) {
      TestInfo test = target.asked();
      if (job.goal() == Job.Goal.RUN && !recorder.has(ResultMaker.id(variant, test.id()))) {
        recorder.record(maker.of(variant, test, Verdict.of(Verdict.Kind.NOT_RUN, reason)), false);
      }
    }
  }

  /** Marks a method that {@link SeriesCheck} doubts, and that could not be run whole. */
  private void recordUnchecked(Job job) {
    TestInfo first = job.fork().targets().get(0).test();
    String reason =
        "its invocations seem to come in another order in each JVM, so some may not have run: give"
            + " the arguments a fixed order";
    TestInfo method = first.withId(first.parsedId().upTo(0).toString());
    recorder.record(
        maker.of(job.fork().variant(), method, Verdict.of(Verdict.Kind.NOT_RUN, reason)), false);
  }

  private long elapsedMs() {
    return (System.nanoTime() - startedAt) / 1_000_000;
  }
}
