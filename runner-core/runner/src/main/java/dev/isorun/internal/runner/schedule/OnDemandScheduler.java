package dev.isorun.internal.runner.schedule;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.clone.NextStep;
import dev.isorun.internal.fork.clone.plan.ClonePlan;
import dev.isorun.internal.fork.run.TestFork;
import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.runner.session.Session;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;

/**
 * Runs forks for callers that decide on each from the result of the one before, as {@code bisect}
 * does. They are admitted and placed just as {@link Scheduler} does for a whole plan. Thread-safe.
 */
public final class OnDemandScheduler {
  private final Session session;
  private final Admission admission;
  private final ForkStarts starts;
  private boolean guarded = true;

  /** Forks get {@code jobs} slots, numbered from {@code firstSlot}. */
  public OnDemandScheduler(Session session, int firstSlot, int jobs) {
    this.session = session;
    this.starts = new ForkStarts(session, jobs);
    this.admission = new Admission(firstSlot, jobs, session.pool());
  }

  /** Lets its forks meet any others. Returns this. */
  public OnDemandScheduler unguarded() {
    guarded = false;
    return this;
  }

  /** Waits until the fork's slots, GPUs and locks are free, then runs it on the calling thread. */
  public TestFork.Report run(PlannedFork fork, TestFork.Listener listener) {
    return run(fork, ForkStarts.Reason.TRIAL, listener);
  }

  /** As {@link #run}, for a fork that reproduces an earlier one. By default it starts fresh. */
  public TestFork.Report runAgain(PlannedFork fork, TestFork.Listener listener) {
    return run(fork, ForkStarts.Reason.RERUN, listener);
  }

  private TestFork.Report run(
      PlannedFork fork, ForkStarts.Reason reason, TestFork.Listener listener) {
    Optional<ClonePlan> plan =
        starts
            .plan(List.of(starts.request(fork, reason)))
            .get(0)
            .map(own -> own.setting(starts.reachOf(fork).lateSettings()));
    Admission.Claim claim = Admission.Claim.of(fork, session.pool());
    while (true) {
      // These forks share no set-up, so only the end of a step can free another.
      Admission.Grant grant = admit(claim, slot -> starts.next(plan, slot, () -> {}));
      try {
        if (!(grant.step() instanceof NextStep.BuildTemplate build)) {
          ForkRunner runner = new ForkRunner(session, fork, grant, Integer.MAX_VALUE);
          return (guarded ? runner : runner.unguarded()).run(listener, false).report();
        }
        build.work().run();
      } finally {
        release(grant);
      }
    }
  }

  /** The wait is bounded, because each step that holds something has a timeout. */
  private synchronized Admission.Grant admit(Admission.Claim claim, IntFunction<NextStep> next) {
    Admission.Grant grant = admission.tryGrant(claim, next);
    while (grant == null) {
      try {
        wait();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new SetupException("the wait for a free slot was interrupted", e);
      }
      grant = admission.tryGrant(claim, next);
    }
    return grant;
  }

  private synchronized void release(Admission.Grant grant) {
    admission.release(grant);
    notifyAll();
  }
}
