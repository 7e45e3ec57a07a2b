package dev.isorun.internal.fork.run;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.model.LogSlice;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.fork.model.TestOutcome;
import dev.isorun.internal.fork.model.Verdict;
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
import java.util.Map;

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

    /** The running test has skipped, although its process may never get to report that. */
    default void skipping(String reason) {}

    /**
     * A class, or a method that gives invocations, has failed by itself.
     *
     * @param inClassSetUp whether it is a class, and none of its tests had run
     */
    default void containerFailed(TestInfo container, Verdict verdict, boolean inClassSetUp) {}

    /** Whether it would now have failed tests run again in this same JVM. */
    default boolean takesRerun() {
      return false;
    }

    /** What to run again in this JVM. The outcomes that follow are further attempts. */
    default List<Target> beginRerun() {
      return List.of();
    }

    /**
     * The JVM has started an application that cannot be copied. Returns the further tests of its
     * class that it is to run.
     */
    default List<Target> takeRestOfClass() {
      return List.of();
    }

    /** A second outcome for a test replaces the first. Read its output before returning. */
    void finished(TestOutcome outcome);
  }

  /**
   * How a fork went.
   *
   * @param remaining the tests that it did not get to, in their order
   * @param testMs the time spent in tests
   */
  public record Report(Exit exit, List<Target> remaining, long testMs) {
    /** Of a fork for which no process was started. */
    public static Report unstarted(Exit.Cause cause, List<Target> remaining) {
      return new Report(
          new Exit(cause, null, 0, 0, 0, Map.of(), List.of(), List.of()), remaining, 0);
    }

    /** The same, after giving each of its tests the verdict that says why. */
    public static Report unstarted(
        List<Target> targets, Verdict verdict, ForkFiles files, Listener listener) {
      LogSlice none = new LogSlice(files.stdout(), 0, 0);
      for (Target target : targets) {
        listener.started(target.asked());
        listener.finished(new TestOutcome(target.asked(), verdict, 0, List.of(), none, none));
      }
      return unstarted(Exit.Cause.ITSELF, List.of());
    }
  }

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
    List<Message> batches = Target.batches(targets);
    if (listener.takesRerun()) {
      batches.get(0).with("offerRerun", true);
    }
    return run(host, starter, files, listener, batches);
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
    Rounds rounds = new Rounds(targets, files, listener);
    Exit exit = fork.exitingWithin(exitLimit).await(startUpLimit(timeout), timeout, rounds);
    Postmortem.checkWorker(exit, jvm, files);
    OutcomeTracker tracker = rounds.current().tracker;
    boolean done = exit.said(Protocol.DONE);
    Verdict death = done ? null : Postmortem.of(exit, files, timeout);
    List<Target> remaining = tracker.close(exit, death);
    OutcomeRevisions revisions = tracker.revisions;
    if (done && exit.code() != null && exit.code() != 0) {
      revisions.overrule(0, tracker.outcomes(), badExit(exit, files));
    }
    addWarnings(revisions, exit, files);
    rounds.current().revise(replay -> replay.close(exit, death));
    return rounds.report(exit, remaining);
  }

  private Verdict badExit(Exit exit, ForkFiles files) {
    Verdict cause = Postmortem.of(exit, files, timeout).prefixed("after the test passed: ");
    return new Verdict(
        Verdict.Kind.FAILED, cause.message(), cause.trace(), cause.exitCode(), cause.signal());
  }

  private static void addWarnings(OutcomeRevisions revisions, Exit exit, ForkFiles files) {
    Message left = exit.stateEvents().get(Protocol.LEFT_THREADS);
    if (left != null) {
      left.pairs("thread")
          .forEach(
              (thread, uniqueId) ->
                  revisions.warn(
                      uniqueId, "left the non-daemon thread \"" + thread + "\" running"));
    }
    Postmortem.warnings(exit, files).forEach(warning -> revisions.warn("", warning));
  }
}
