package dev.isorun.internal.fork.run;

import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.fork.model.TestOutcome;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.touch.Recording;
import java.time.Duration;
import java.util.List;

/**
 * Passes on what one attempt of a fork reports, for as long as the attempt counts. The time that it
 * has waited for other forks is taken off its tests.
 */
public final class CountedAttempt implements TestFork.Listener {
  private final TestFork.Listener listener;
  private final Recording recording;
  private final DiscardedFailures failures;
  private long waitedBeforeMs;

  public CountedAttempt(
      TestFork.Listener listener, Recording recording, DiscardedFailures failures) {
    this.failures = failures;
    this.listener = listener;
    this.recording = recording;
  }

  /** A failure after a wait may come from a time limit of the test's own. */
  private boolean counts(boolean isFailure) {
    if (isFailure && recording.wasDelayed()) {
      recording.discard();
    }
    return !recording.isDiscarded();
  }

  @Override
  public void starting(ForkFiles files) {
    listener.starting(files);
  }

  @Override
  public void running(long pid) {
    listener.running(pid);
  }

  @Override
  public void started(TestInfo test) {
    listener.started(test);
  }

  @Override
  public void waiting(TestInfo test, Duration elapsed) {
    listener.waiting(test, elapsed);
  }

  @Override
  public boolean storesOutput() {
    return listener.storesOutput();
  }

  @Override
  public void containerFailed(TestInfo container, boolean inClassSetUp) {
    if (counts(true)) {
      listener.containerFailed(container, inClassSetUp);
    }
  }

  @Override
  public boolean takesRerun() {
    return counts(false) && listener.takesRerun();
  }

  @Override
  public List<Target> beginRerun() {
    return counts(false) ? listener.beginRerun() : List.of();
  }

  /** Not after a wait, since any failure would then discard the results of the whole class. */
  @Override
  public List<Target> takeRestOfClass() {
    return counts(false) && !recording.wasDelayed() ? listener.takeRestOfClass() : List.of();
  }

  @Override
  public void finished(TestOutcome outcome) {
    long waitedMs = recording.waited().toMillis() - waitedBeforeMs;
    waitedBeforeMs += waitedMs;
    // A test may also skip itself because something did not answer in time.
    boolean aborted = outcome.verdict().kind() == Verdict.Kind.SKIPPED && waitedMs > 0;
    boolean countedSoFar = counts(false);
    String id = outcome.test().id();
    if (counts(outcome.verdict().isFailure() || aborted)) {
      listener.finished(
          outcome
              .with(failures.judge(id, outcome.verdict()))
              .lasting(Math.max(0, outcome.durationMs() - waitedMs)));
    } else if (countedSoFar && outcome.verdict().kind() == Verdict.Kind.FAILED) {
      failures.add(id, outcome.verdict());
    }
  }

  /** The same report without the wait. */
  public TestFork.Report of(TestFork.Report report) {
    return new TestFork.Report(
        report.exit(),
        report.remaining(),
        Math.max(0, report.testMs() - recording.waited().toMillis()));
  }
}
