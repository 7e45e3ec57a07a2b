package dev.isorun.internal.fork.run;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.fork.model.TestOutcome;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.fork.process.EventReader;
import dev.isorun.internal.fork.process.Exit;
import dev.isorun.internal.fork.process.Fork;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.ForkHost;
import dev.isorun.internal.fork.process.WorkerRequest;
import dev.isorun.internal.fork.process.WorkerStarter;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One JVM that runs tests.
 *
 * @param targets run in the order that their engines choose
 * @param maxFailures after so many, the fork stops and leaves the rest
 * @param exitLimit for its shutdown hooks
 */
public record TestFork(
    Jvm jvm, List<Target> targets, Duration timeout, int maxFailures, Duration exitLimit) {
  /** A short timeout is meant for the tests, not for the start of a JVM on a busy machine. */
  private static final Duration LEAST_START_UP = Duration.ofSeconds(30);

  public TestFork(Jvm jvm, List<Target> targets, Duration timeout, int maxFailures) {
    this(jvm, targets, timeout, maxFailures, Fork.USUAL_EXIT_LIMIT);
  }

  /** Called on the thread that runs the fork. */
  public interface Listener {
    /** The fork is about to start, and will write to these. */
    default void starting(ForkFiles files) {}

    /** The process is there; called again if the JVM turns out to be a child of a wrapper. */
    default void running(long pid) {}

    default void started(TestInfo test) {}

    /** Called several times a second while this test or container runs. */
    default void waiting(TestInfo test, Duration elapsed) {}

    /** Whether it stores the output of each outcome, so that the logs hold nothing more. */
    default boolean storesOutput() {
      return false;
    }

    /** The running test has failed, although its process may never get to report that. */
    default void failing(Verdict verdict) {}

    /**
     * A class, or a method that gives invocations, has failed by itself.
     *
     * @param inClassSetUp whether it is a class, and none of its tests had run
     */
    default void containerFailed(boolean inClassSetUp) {}

    /** A second outcome for a test replaces the first. Read its output before returning. */
    void finished(TestOutcome outcome);
  }

  /**
   * How a fork went.
   *
   * @param remaining the tests that it did not get to, in their order
   * @param testMs the time spent in tests
   */
  public record Report(Exit exit, List<Target> remaining, long testMs) {}

  public static Duration startUpLimit(Duration timeout) {
    return timeout.compareTo(LEAST_START_UP) > 0 ? timeout : LEAST_START_UP;
  }

  /**
   * Runs it to its end.
   *
   * @throws SetupException if the JVM cannot start
   */
  public Report run(ForkHost host, WorkerStarter starter, ForkFiles files, Listener listener)
      throws IOException {
    return run(host, starter, files, listener, Target.batches(targets));
  }

  /** As above, with other {@code jobs} for the worker that run the same tests. */
  Report run(
      ForkHost host, WorkerStarter starter, ForkFiles files, Listener listener, List<Message> jobs)
      throws IOException {
    // Where only the parent knows which invocations are wanted, the worker cannot count failures.
    boolean counts = targets.stream().allMatch(t -> t.range() == null || t.isDivisible());
    Fork fork =
        starter.start(
            new WorkerRequest(jvm, jobs, counts ? maxFailures : Integer.MAX_VALUE), host, files);
    listener.running(fork.pid());
    OutcomeTracker tracker = new OutcomeTracker(targets, files, listener);
    Exit exit =
        fork.exitingWithin(exitLimit)
            .await(startUpLimit(timeout), timeout, observer(tracker, listener));
    Postmortem.checkWorker(exit, jvm, files);
    boolean done = exit.said(Protocol.DONE);
    Verdict death = done ? null : Postmortem.of(exit, files, timeout);
    List<Target> remaining = tracker.close(exit, death);
    OutcomeRevisions revisions = tracker.revisions;
    if (done && exit.code() != null && exit.code() != 0) {
      revisions.overrule(0, tracker.outcomes(), badExit(exit, files));
    }
    addWarnings(revisions, exit, files);
    if (!revisions.isEmpty()) {
      replay(targets, files, exit, death, reviser(tracker, listener));
    }
    return new Report(exit, remaining, tracker.testMs());
  }

  private static Fork.Observer observer(OutcomeTracker tracker, Listener listener) {
    return new Fork.Observer() {
      @Override
      public void on(Message event) {
        if (event.type().equals(Protocol.HELLO) && event.find("pid") != null) {
          listener.running(event.number("pid"));
        }
        tracker.on(event);
      }

      @Override
      public void waiting(Duration sinceProgress) {
        TestInfo running = tracker.running();
        if (running != null) {
          listener.waiting(running, sinceProgress);
        }
      }
    };
  }

  private Verdict badExit(Exit exit, ForkFiles files) {
    Verdict cause = Postmortem.of(exit, files, timeout).prefixed("after the test passed: ");
    return new Verdict(
        Verdict.Kind.FAILED, cause.message(), cause.trace(), cause.exitCode(), cause.signal());
  }

  private static void addWarnings(OutcomeRevisions revisions, Exit exit, ForkFiles files) {
    Message done = exit.stateEvents().get(Protocol.DONE);
    Message left = exit.stateEvents().get(Protocol.LEFT_THREADS);
    if (left != null) {
      left.pairs("thread")
          .forEach(
              (thread, uniqueId) ->
                  revisions.warn(
                      uniqueId, "left the non-daemon thread \"" + thread + "\" running"));
    }
    if (done != null) {
      for (String property : done.all("lateProperty")) {
        revisions.warn(
            "",
            ("the system property %s changed after this clone's template had read it,"
                    + " so the change may have had no effect; check with --start fresh")
                .formatted(property));
      }
    }
    Postmortem.warnings(exit, files).forEach(warning -> revisions.warn("", warning));
  }

  private static Listener reviser(OutcomeTracker first, Listener listener) {
    AtomicInteger numbers = new AtomicInteger();
    return outcome -> {
      int number = numbers.getAndIncrement();
      TestOutcome revised = first.revisions.revise(number, number == first.outcomes() - 1, outcome);
      if (!revised.equals(outcome)) {
        listener.finished(revised);
      }
    };
  }

  /** Derives the outcomes again from the event file, because they are not kept in memory. */
  private static void replay(
      List<Target> targets, ForkFiles files, Exit exit, @Nullable Verdict death, Listener listener)
      throws IOException {
    OutcomeTracker tracker = new OutcomeTracker(targets, files, listener);
    AtomicLong read = new AtomicLong();
    try (EventReader reader = new EventReader(files.events())) {
      reader.drain(
          event -> {
            if (read.incrementAndGet() <= exit.events()) {
              tracker.on(event);
            }
          });
    }
    tracker.close(exit, death);
  }
}
