package dev.isorun.internal.fork.run;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.fork.model.TestOutcome;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.fork.touch.Recording;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;

/**
 * Passes on what one attempt of a fork reports, for as long as the attempt counts. The time that it
 * has waited for other forks is taken off its tests.
 */
public final class CountedAttempt extends ForwardingListener {
  /** How JUnit, TestNG, Awaitility and the JDK name the end of a time limit. */
  private static final Pattern TIME_LIMIT =
      Pattern.compile("(?i)time(d ?)?out\\w*(Exception|Error)|timed out|exceeded timeout");

  private final Recording recording;
  private final BooleanSupplier hasLastingChange;
  private final DiscardedFailures failures;
  private long waitedBeforeMs;

  /**
   * @param hasLastingChange whether the attempt has by now changed what cannot be put back
   */
  public CountedAttempt(
      TestFork.Listener listener,
      Recording recording,
      BooleanSupplier hasLastingChange,
      DiscardedFailures failures) {
    super(listener);
    this.recording = recording;
    this.hasLastingChange = hasLastingChange;
    this.failures = failures;
  }

  private boolean counts() {
    return !recording.isDiscarded();
  }

  /**
   * A failure after a wait may come from a time limit of the test's own. But a second attempt could
   * pass on a lasting change of the first, so with one the failure has to say so.
   */
  private boolean mayComeFromWait(Verdict verdict, long waitedMs) {
    if (verdict.kind() == Verdict.Kind.SKIPPED) {
      return waitedMs > 0;
    }
    return verdict.isFailure()
        && (verdict.kind() == Verdict.Kind.TIMED_OUT
            || TIME_LIMIT.matcher(verdict.message() + "\n" + verdict.trace()).find()
            || !hasLastingChange.getAsBoolean());
  }

  @Override
  public void containerFailed(TestInfo container, Verdict verdict, boolean inClassSetUp) {
    if (recording.wasDelayed() && mayComeFromWait(verdict, 0)) {
      recording.discard();
    }
    if (counts()) {
      super.containerFailed(container, verdict, inClassSetUp);
    }
  }

  @Override
  public boolean takesRerun() {
    return counts() && super.takesRerun();
  }

  @Override
  public List<Target> beginRerun() {
    return counts() ? super.beginRerun() : List.of();
  }

  /** Not after a wait, since a failure could then discard the results of the whole class. */
  @Override
  public List<Target> takeRestOfClass() {
    return counts() && !recording.wasDelayed() ? super.takeRestOfClass() : List.of();
  }

  @Override
  public void finished(TestOutcome outcome) {
    long waitedMs = recording.waited().toMillis() - waitedBeforeMs;
    waitedBeforeMs += waitedMs;
    Verdict verdict = outcome.verdict();
    // A test that ends while a thread still waits has not seen what that thread was to do.
    if (recording.wasDelayed() && (recording.isWaiting() || mayComeFromWait(verdict, waitedMs))) {
      recording.discard();
    }
    String id = outcome.test().id();
    if (!counts()) {
      failures.add(id, verdict);
      return;
    }
    if (verdict.isFailure() && recording.wasDelayed()) {
      verdict =
          verdict.withMessage(
              requireNonNullElse(verdict.message(), "")
                  + "\nIts fork had waited for another. The next run plans the two apart");
    }
    super.finished(
        outcome
            .with(failures.judge(id, verdict))
            .lasting(Math.max(0, outcome.durationMs() - waitedMs)));
  }

  /** The same report without the wait. */
  public TestFork.Report of(TestFork.Report report) {
    return new TestFork.Report(
        report.exit(),
        report.remaining(),
        Math.max(0, report.testMs() - recording.waited().toMillis()));
  }
}
