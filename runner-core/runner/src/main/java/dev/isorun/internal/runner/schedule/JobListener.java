package dev.isorun.internal.runner.schedule;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.model.LogSlice;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.fork.model.TestOutcome;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.run.TestFork;
import dev.isorun.internal.runner.plan.Variant;
import dev.isorun.internal.runner.report.RunEvent;
import dev.isorun.internal.worker.TestId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Follows one fork: records its outcomes, and keeps what its follow-ups need to know. */
final class JobListener implements TestFork.Listener {
  private static final Duration SLOW = Duration.ofSeconds(60);

  final List<String> order = new ArrayList<>();
  final Map<String, TestInfo> failed = new LinkedHashMap<>();

  private final Job job;
  private final int index;
  private final Variant variant;
  private final Recorder recorder;
  private final ResultMaker maker;
  private final Runnable afterResult;
  private final Set<String> heardOf = new HashSet<>();
  private final Set<String> newInRetry = new HashSet<>();
  private final Set<String> running = new HashSet<>();
  private long pid;
  private @Nullable TestInfo slowTest;
  private Duration nextNotice = Duration.ZERO;

  JobListener(Job job, int index, Recorder recorder, ResultMaker maker, Runnable afterResult) {
    this.job = job;
    this.index = index;
    this.variant = job.fork().variant();
    this.recorder = recorder;
    this.maker = maker;
    this.afterResult = afterResult;
  }

  @Override
  public void starting(ForkFiles files) {
    // An earlier try's JVM may have failed to come up after its program was announced.
    order.clear();
  }

  @Override
  public void running(long pid) {
    this.pid = pid;
  }

  @Override
  public void started(TestInfo test) {
    String id = ResultMaker.id(variant, test.id());
    order.add(id);
    running.add(test.id());
    recorder.emit(new RunEvent.TestStarted(id));
  }

  @Override
  public void waiting(TestInfo test, Duration elapsed) {
    if (!test.equals(slowTest)) {
      slowTest = test;
      nextNotice = Collections.min(List.of(SLOW, variant.timeout().dividedBy(2)));
    }
    if (elapsed.compareTo(nextNotice) >= 0 && elapsed.compareTo(variant.timeout()) < 0) {
      nextNotice = nextNotice.multipliedBy(2);
      recorder.emit(new RunEvent.TestSlow(ResultMaker.id(variant, test.id()), elapsed.toMillis()));
    }
  }

  @Override
  public void finished(TestOutcome outcome) {
    boolean own = running.remove(outcome.test().id());
    if (job.attempt() > 0 && !countsInRetry(outcome)) {
      return;
    }
    if (outcome.verdict().isFailure() && job.mayBeRetried()) {
      failed.put(outcome.test().id(), outcome.test());
      if (own) {
        recorder.failedByItself(ResultMaker.id(variant, outcome.test().id()));
      }
    }
    recorder.record(maker.of(variant, outcome, pid, index), job.mayBeRetried());
    afterResult.run();
  }

  /** A retry may run tests that passed before, to keep a class together; those results stand. */
  private boolean countsInRetry(TestOutcome outcome) {
    TestInfo test = outcome.test();
    TestId id = test.parsedId();
    for (int depth = 0; depth < id.indices().size(); depth++) {
      String above = id.upTo(depth).toString();
      // What failed before it had invocations has now got as far as one.
      if (job.retried().contains(above) && heardOf.add(above)) {
        TestInfo parent =
            new TestInfo(
                above,
                null,
                test.className(),
                test.methodName(),
                requireNonNullElse(test.methodName(), above));
        LogSlice none = new LogSlice(outcome.stdout().file(), 0, 0);
        finished(
            new TestOutcome(
                parent, Verdict.of(Verdict.Kind.PASSED, null), 0, List.of(), none, none));
      }
    }
    if (!recorder.has(ResultMaker.id(variant, test.id()))) {
      newInRetry.add(test.id());
    }
    return job.retried().contains(test.id()) || newInRetry.contains(test.id());
  }
}
