package dev.isorun.internal.runner.schedule;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.run.TestFork;
import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.runner.session.Session;
import dev.isorun.internal.runner.session.WorkerStarters;

/**
 * Runs forks for callers that decide on each from the result of the one before, as {@code bisect}
 * does. They are admitted and placed just as {@link Scheduler} does for a whole plan. Thread-safe.
 */
public final class OnDemandScheduler {
  private final Session session;
  private final Admission admission;

  /** Forks get {@code jobs} slots, numbered from {@code firstSlot}. */
  public OnDemandScheduler(Session session, int firstSlot, int jobs) {
    this.session = session;
    this.admission = new Admission(firstSlot, jobs, session.pool());
  }

  /** Waits until the fork's slots, GPUs and locks are free, then runs it on the calling thread. */
  public TestFork.Report run(PlannedFork fork, TestFork.Listener listener) {
    return run(fork, StartRequests.Occasion.TRIAL, listener);
  }

  /** As {@link #run}, for a fork that reproduces an earlier one. By default it starts fresh. */
  public TestFork.Report runAgain(PlannedFork fork, TestFork.Listener listener) {
    return run(fork, StartRequests.Occasion.AGAIN, listener);
  }

  private TestFork.Report run(
      PlannedFork fork, StartRequests.Occasion occasion, TestFork.Listener listener) {
    Admission.Grant grant = admit(Admission.Claim.of(fork, session.pool()));
    try {
      return new ForkRunner(session, fork, grant, Integer.MAX_VALUE)
          .run(occasion, WorkerStarters.Length.UNKNOWN, listener)
          .report();
    } finally {
      release(grant);
    }
  }

  /** The wait is bounded, because each fork that holds something has a timeout. */
  private synchronized Admission.Grant admit(Admission.Claim claim) {
    Admission.Grant grant = admission.tryGrant(claim);
    while (grant == null) {
      try {
        wait();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new SetupException("the wait for a free slot was interrupted", e);
      }
      grant = admission.tryGrant(claim);
    }
    return grant;
  }

  private synchronized void release(Admission.Grant grant) {
    admission.release(grant);
    notifyAll();
  }
}
