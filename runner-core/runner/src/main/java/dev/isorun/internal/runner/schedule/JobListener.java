package dev.isorun.internal.runner.schedule;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.model.InvocationNames;
import dev.isorun.internal.fork.model.LogSlice;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.fork.model.TestOutcome;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.fork.process.Exit;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.run.TestFork;
import dev.isorun.internal.runner.affected.Reuse;
import dev.isorun.internal.runner.config.Isolation;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.runner.plan.Variant;
import dev.isorun.internal.runner.plan.Workload;
import dev.isorun.internal.runner.project.FailurePolicy;
import dev.isorun.internal.runner.report.RunEvent;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.results.TestResult;
import dev.isorun.internal.runner.select.LateSelection;
import dev.isorun.internal.worker.protocol.Protocol;
import dev.isorun.internal.worker.protocol.TestId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Follows one fork: records the outcomes that count, and keeps what its follow-ups need to know.
 */
final class JobListener implements TestFork.Listener {
  private static final Duration SLOW = Duration.ofSeconds(60);

  private static final String SPLIT_CLASS =
      "it passed, and then its class's tear-down failed in a JVM that ran only a part of the class."
          + " If that tear-down expects all the tests, use --isolation class, or isolation ="
          + " \"class\" in an [[override]]";
  private static final String NEEDS_WHOLE =
      "its class's tear-down fails after a part of the class, and passed when all of it ran in one"
          + " JVM. isolation = \"class\" in an [[override]] saves those extra forks";
  private static final String DISPLACED =
      "its index may hold another invocation in another JVM, so it was retried with the rest of its"
          + " method";

  /**
   * What the listeners of one run share.
   *
   * @param afterResult called after each result
   */
  record Shared(
      Recorder recorder,
      ResultMaker maker,
      LateSelection selection,
      SeriesCheck series,
      TearDownCheck tearDowns,
      ReusedForks reused,
      Runnable afterResult) {}

  final List<String> order = new ArrayList<>();
  private final Map<String, TestInfo> failed = new LinkedHashMap<>();
  private final List<TestInfo> skipped = new ArrayList<>();

  /** The retried invocations whose index held another one in this JVM. */
  final Map<String, TestInfo> displaced = new LinkedHashMap<>();

  /** Becomes the next attempt's with each rerun in this JVM. */
  private Job job;

  private PlannedFork planned;
  private Supplier<List<Target>> restOfClass = List::of;
  private final int index;
  private final Variant variant;
  private final Shared run;
  private final Recorder recorder;
  private final Set<String> heardOf = new HashSet<>();
  private final Set<String> newInRetry = new HashSet<>();

  /** The tests whose earlier pass or skip this attempt replaces, though it was not for them. */
  private final Set<String> reached = new HashSet<>();

  private final Set<String> running = new HashSet<>();
  private final Set<String> unwanted = new HashSet<>();
  private final Set<String> passed = new HashSet<>();
  private final Set<String> failedHere = new HashSet<>();

  /** The tests that had failed before a try was discarded. The next try cannot take that back. */
  private final Set<String> standing = new HashSet<>();

  /**
   * Failures of the class's tear-down, without their output, that await a {@link TearDownCheck}.
   */
  private final Map<TestInfo, TestResult> held = new LinkedHashMap<>();

  private Reuse.@Nullable Witness witness;
  private boolean reranHere;
  private long rerunMs;

  private boolean tearDownFailed;
  private long pid;
  private FailurePolicy.Forgiven needsForgiving = FailurePolicy.Forgiven.TESTS;
  private @Nullable TestInfo slowTest;
  private Duration nextNotice = Duration.ZERO;

  /** {@code planned} is the fork that the job is, or stems from. */
  JobListener(Job job, PlannedFork planned, int index, Shared run) {
    this.job = job;
    this.planned = planned;
    this.index = index;
    this.variant = job.fork().variant();
    this.run = run;
    this.recorder = run.recorder();
  }

  void alsoTell(Reuse.Witness other) {
    witness = other;
  }

  /** Where the fork gets the further tests that it may offer to run. */
  void takeRestOfClassFrom(Supplier<List<Target>> source) {
    restOfClass = source;
  }

  @Override
  public List<Target> takeRestOfClass() {
    return restOfClass.get();
  }

  /** The fork has taken on more tests, before any of them ran. */
  void widen(Job whole) {
    job = whole;
    planned = whole.fork();
  }

  @Override
  public void starting(ForkFiles files) {
    // An earlier try may have been discarded, or its JVM may have failed to come up.
    order.clear();
    running.clear();
    passed.clear();
    standing.addAll(failedHere);
    if (witness != null) {
      witness.starting(files);
    }
  }

  @Override
  public boolean storesOutput() {
    return true;
  }

  @Override
  public void running(long pid) {
    this.pid = pid;
  }

  @Override
  public void started(TestInfo test) {
    String id = ResultMaker.id(variant, test.id());
    if (!reranHere) {
      order.add(id);
    }
    if (job.goal() == Job.Goal.TRY_TEAR_DOWN) {
      return;
    }
    running.add(test.id());
    if (!run.selection().takes(test, variant.scope())) {
      unwanted.add(test.id());
    }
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
  public void containerFailed(TestInfo container, Verdict verdict, boolean inClassSetUp) {
    FailurePolicy.Forgiven kind = FailurePolicy.Forgiven.CONTAINERS;
    if (inClassSetUp) {
      boolean nested = String.valueOf(container.uniqueId()).contains("[nested-class:");
      kind = nested ? FailurePolicy.Forgiven.NESTED_SET_UPS : FailurePolicy.Forgiven.CLASS_SET_UPS;
    }
    needsForgiving = Collections.max(List.of(needsForgiving, kind));
  }

  @Override
  public boolean takesRerun() {
    return rerunsHere() && job.mayBeRetried() && isForgivable();
  }

  /** A test that asks for a JVM of its own gets a new one for each of the build's reruns too. */
  private boolean rerunsHere() {
    return variant.rerunsAsBuild()
        && variant.module().policy().rerunsInSameJvm()
        && !planned.declared()
        && !planned.hasRanks();
  }

  private boolean isForgivable() {
    return job.fork().workload().equals(Workload.TESTS)
        && needsForgiving.compareTo(variant.module().policy().forgiven()) <= 0;
  }

  @Override
  public List<Target> beginRerun() {
    List<Job> next = job.reruns(planned, failed.values(), false);
    if (next.isEmpty()) {
      return List.of();
    }
    job = next.get(0);
    reranHere = true;
    failed.clear();
    passed.clear();
    failedHere.clear();
    standing.clear();
    return job.fork().targets();
  }

  /** How much of the JVM's time in tests went to reruns. */
  long rerunMs() {
    return rerunMs;
  }

  /**
   * The forks that give failed tests another attempt. The build's reruns are for its own tests
   * alone, and not for those of a fork that went wrong in a way that the build would not forgive.
   */
  List<Job> retries(Exit exit) {
    if (!variant.rerunsAsBuild()) {
      return job.retries(planned, failed.values());
    }
    Set<String> neverRerun = variant.module().policy().neverRerun();
    boolean forgivable = isForgivable() && !exit.wasFatal() && !rerunsHere();
    List<TestInfo> again = new ArrayList<>();
    for (TestInfo test : failed.values()) {
      if (forgivable && !neverRerun.contains(String.valueOf(test.className()))) {
        again.add(test);
      } else {
        recorder.failedForGood(ResultMaker.id(variant, test.id()));
        run.afterResult().run();
      }
    }
    // test-retry also takes what has skipped in place of passing, and what depends on a failed
    // test.
    boolean anyFailed = !again.isEmpty();
    for (TestInfo test : forgivable ? skipped : List.<TestInfo>of()) {
      if (job.retried().contains(test.id()) || (anyFailed && test.engine().equals("testng"))) {
        again.add(test);
      }
    }
    return job.reruns(planned, again, needsForgiving != FailurePolicy.Forgiven.TESTS);
  }

  @Override
  public void finished(TestOutcome outcome) {
    boolean own = running.remove(outcome.test().id());
    if (standing.contains(outcome.test().id())) {
      return;
    }
    if (outcome.verdict().isFailure()) {
      failedHere.add(outcome.test().id());
    }
    rerunMs += reranHere && own ? outcome.durationMs() : 0;
    TestResult result = resultOf(outcome);
    if (witness != null) {
      witness.finished(
          result.info().withId(outcome.test().id()),
          outcome.verdict().withMessage(result.outcome().message()));
    }
    boolean inTearDown = isTearDownFailure(outcome);
    tearDownFailed |= inTearDown;
    if (outcome.verdict().kind() == Verdict.Kind.PASSED) {
      passed.add(outcome.test().id());
    }
    TestOutcome counted =
        switch (job.goal()) {
          case RUN -> isSelected(outcome) ? outcome : null;
          case RETRY -> countsInRetry(outcome, result) ? outcome : null;
          case RETRY_BY_NAME -> underRetriedId(outcome, result);
          case COMPLETE_SERIES -> run.series().ifNew(planned, outcome, result.invocation());
          case TRY_TEAR_DOWN -> null;
        };
    if (counted == null) {
      return;
    }
    TestInfo test = counted.test();
    Verdict verdict = counted.verdict();
    if (inTearDown && run.tearDowns().isSplit(planned)) {
      if (variant.settings().find(Option.ISOLATION) == null && !job.isCheck()) {
        hold(test, resultOf(counted));
        return;
      }
      counted = counted.movedTo(test.id(), SPLIT_CLASS);
    }
    result = counted == outcome ? result : resultOf(counted);
    if (verdict.isFailure() && job.mayBeRetried()) {
      failed.put(test.id(), test);

      if (own) {
        recorder.mustPass(result.id());
      }
    } else if (result.status() == Status.SKIPPED) {
      if (job.mayBeRetried() && !variant.module().policy().rerunsInSameJvm()) {
        skipped.add(test);
      } else if (reranHere && !own && verdict.trace() != null) {
        // Surefire does not forgive a class's set-up that fails, and then aborts.
        recorder.mustPass(result.id());
      }
    }
    if (job.goal() == Job.Goal.RUN || newInRetry.contains(test.id())) {
      run.series().note(planned, test, result);
    }
    recorder.record(result, job);
    run.afterResult().run();
  }

  private TestResult resultOf(TestOutcome outcome) {
    return run.maker().of(variant, outcome, pid, index);
  }

  /** Whether the test had passed, and now fails for what came after it in a JVM that lived on. */
  private boolean isTearDownFailure(TestOutcome outcome) {
    Verdict verdict = outcome.verdict();
    return passed.contains(outcome.test().id())
        && verdict.kind() == Verdict.Kind.FAILED
        && verdict.exitCode() == null
        && verdict.signal() == null;
  }

  /** Records only the tear-down's output for now, and keeps the verdict. */
  private void hold(TestInfo test, TestResult failure) {
    recorder.keepOutput(failure);
    held.put(test, failure.with(failure.outcome().withoutOutput(), List.of(), List.of()));
  }

  /** Tells the {@link TearDownCheck} what it needs to know. Call after {@link #retries}. */
  void ended(TestFork.Report report) {
    Exit exit = report.exit();
    if (job.goal() == Job.Goal.TRY_TEAR_DOWN) {
      boolean complete =
          exit.said(Protocol.DONE) && !exit.wasFatal() && report.remaining().isEmpty();
      if (complete && !passed.isEmpty()) {
        run.tearDowns().tried(job, !tearDownFailed);
      }
    } else if (!held.isEmpty()) {
      run.tearDowns().hold(job.fork(), new HeldFailures(exit));
    }
  }

  private final class HeldFailures implements TearDownCheck.Held {
    private final Exit exit;

    HeldFailures(Exit exit) {
      this.exit = exit;
    }

    @Override
    public List<Job> release() {
      failed.clear();
      held.forEach(
          (test, failure) -> {
            recorder.record(recorder.withKeptOutput(failure), job);
            if (job.mayBeRetried()) {
              failed.put(test.id(), test);
            }
          });
      run.afterResult().run();
      return retries(exit);
    }

    @Override
    public void drop() {
      held.values().forEach(failure -> recorder.warn(failure.id(), NEEDS_WHOLE));
    }
  }

  /**
   * A failed container counts, and so does an unwanted test that ends the JVM: either may have kept
   * a wanted test from running.
   */
  private boolean isSelected(TestOutcome outcome) {
    Verdict.Kind kind = outcome.verdict().kind();
    return kind == Verdict.Kind.CRASHED
        || kind == Verdict.Kind.TIMED_OUT
        || !unwanted.contains(outcome.test().id())
        || job.fork().targets().stream()
            .anyMatch(target -> target.test().id().equals(outcome.test().id()));
  }

  /**
   * A retry may run tests that passed before, to keep a class or a method together. Those results
   * stand, except that a build counts every failure.
   */
  private boolean countsInRetry(TestOutcome outcome, TestResult result) {
    TestInfo test = outcome.test();
    for (TestId above : test.parsedId().ancestors()) {
      // The method failed earlier before it had any invocation. Now that one has run, it has
      // passed.
      if (job.retried().contains(above.toString()) && heardOf.add(above.toString())) {
        String name = requireNonNullElse(test.methodName(), above.toString());
        TestInfo parent =
            new TestInfo(above.toString(), null, test.className(), test.methodName(), name);
        LogSlice none = new LogSlice(outcome.stdout().file(), 0, 0);
        finished(
            new TestOutcome(
                parent, Verdict.of(Verdict.Kind.PASSED, null), 0, List.of(), none, none));
      }
    }
    TestResult earlier = recorder.find(result.id()).orElse(null);
    if (earlier == null && isSelected(outcome)) {
      newInRetry.add(test.id());
    }
    if (earlier != null
        && earlier.status() == Status.SKIPPED
        && result.status() != Status.SKIPPED
        && result.status() != Status.NOT_RUN) {
      reached.add(test.id());
    }
    if (earlier == null || !job.retried().contains(test.id())) {
      if (result.status().isFailure() && variant.rerunsAsBuild() && !reranHere) {
        reached.add(test.id());
      }
      return newInRetry.contains(test.id()) || reached.contains(test.id());
    }
    if (mayBeAnother(earlier.invocation(), result)) {
      displaced.put(test.id(), test);
      recorder.warn(result.id(), DISPLACED);
      return false;
    }
    return true;
  }

  /** A pass proves nothing if the name cannot tell this invocation from its neighbours. */
  private boolean mayBeAnother(@Nullable String wanted, TestResult result) {
    if (wanted == null || result.invocation() == null || reranHere) {
      return false;
    }
    boolean canRunTogether =
        variant.isolation() != Isolation.INVOCATION && !variant.rerunsAsBuild();
    return !wanted.equals(result.invocation())
        || (!InvocationNames.identifies(wanted)
            && result.status() == Status.PASSED
            && canRunTogether);
  }

  /** Null unless it is a retried invocation. Of several with one name, a failure counts. */
  private @Nullable TestOutcome underRetriedId(TestOutcome outcome, TestResult result) {
    for (String id : job.retried()) {
      String wanted =
          recorder.find(ResultMaker.id(variant, id)).map(TestResult::invocation).orElse(null);
      if (wanted != null
          && wanted.equals(result.invocation())
          && TestId.parse(id).upTo(0).equals(outcome.test().parsedId().upTo(0))
          && (heardOf.add(id) || outcome.verdict().isFailure())) {
        return outcome.movedTo(id, DISPLACED);
      }
    }
    return null;
  }
}
