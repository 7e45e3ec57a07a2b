package dev.isorun.internal.runner;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.runner.config.Selection;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.runner.plan.Workload;
import dev.isorun.internal.runner.project.FailurePolicy;
import dev.isorun.internal.runner.report.Reporter;
import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.results.RunVerdict;
import dev.isorun.internal.runner.results.Samples;
import dev.isorun.internal.runner.results.TestResult;
import dev.isorun.internal.runner.schedule.OnDemandScheduler;
import dev.isorun.internal.runner.schedule.RunLimits;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The scheduler, retries and repeats, with no JVM started. */
class SchedulingTest extends FakeRunTestBase {
  private static final FailurePolicy TEST_RETRY =
      new FailurePolicy(
          2,
          false,
          FailurePolicy.Forgiven.CONTAINERS,
          Set.of("BTest"),
          0,
          0,
          FailurePolicy.Ignored.NOTHING,
          null,
          false,
          1,
          FailurePolicy.NONE.exitLimit());

  private static final FailurePolicy IGNORING =
      new FailurePolicy(
          0,
          false,
          FailurePolicy.Forgiven.TESTS,
          Set.of(),
          0,
          0,
          FailurePolicy.Ignored.FAILED_TESTS,
          null,
          false,
          1,
          FailurePolicy.NONE.exitLimit());

  @Test
  void aCrashCostsOnlyItsOwnTest() throws IOException {
    workers
        .test("ATest#a", "crashes")
        .test("ATest#b", "passes")
        .test("ATest#p", "x:passes y:crashes z:fails");

    assertThat(FakeRun.verdicts(fake().run("isolation = 'class'")))
        .containsExactly(
            "ATest#a crashed",
            "ATest#b passed",
            "ATest#p[1]=x passed",
            "ATest#p[2]=y crashed",
            "ATest#p[3]=z failed");
    assertThat(workers.jvms).hasToString("[[ATest#a], [ATest#b, x, y], [z]]");
  }

  @Test
  void aRetryRunsOnlyWhatFailedAndKeepsEveryAttempt() throws IOException {
    workers
        .test("ATest#flaky", "fails", "passes")
        .test("ATest#broken", "fails")
        .test("ATest#skips", "fails", "skips")
        .test("ATest#p", "x:passes y:fails", "x:passes y:passes");

    Results results = fake().run("retries = 2");

    assertThat(FakeRun.verdicts(results))
        .containsExactly(
            "ATest#broken failed",
            "ATest#flaky flaky",
            "ATest#p[1]=x passed",
            "ATest#p[2]=y flaky",
            "ATest#skips failed");
    assertThat(Samples.all(results).get(0).attempts()).hasSize(2);
    assertThat(workers.jvms).containsOnlyOnce(List.of("x", "y"), List.of("y"));
  }

  @Test
  void theBuildsRetriesSpareFilteredClassesAndForgiveNoCrash() throws IOException {
    workers
        .test("ATest#a", "fails", "passes")
        .test("BTest#b", "fails", "passes")
        .test("CTest#c", "crashes", "passes");
    fake = new FakeRun(directory, workers, TEST_RETRY);

    assertThat(FakeRun.verdicts(fake.run()))
        .containsExactly("ATest#a flaky", "BTest#b failed", "CTest#c crashed");
  }

  @Test
  void gradlesRetryRunsAWholeMethodAndCountsEachOfItsFailures() throws IOException {
    workers.test("ATest#p", "x:passes y:fails", "x:fails y:passes");
    fake = new FakeRun(directory, workers, TEST_RETRY);

    assertThat(FakeRun.verdicts(fake.run()))
        .containsExactly("ATest#p[1]=x failed", "ATest#p[2]=y flaky");
  }

  @Test
  void gradlesRetryRunsAFailedStepWithoutTheOthers() throws IOException {
    workers.test("OrderedTest#first", "passes").test("OrderedTest#second", "fails", "passes");
    fake = new FakeRun(directory, workers, TEST_RETRY);

    fake.run();

    assertThat(workers.jvms).hasSize(2).last().isEqualTo(List.of("OrderedTest#second"));
  }

  @Test
  void gradlesRetryTakesSkippedDependentsAndSkippedRetries() throws IOException {
    workers
        .test("ATest#a", "fails", "skips", "passes")
        .test("OrderedNgTest#first", "fails", "passes")
        .test("OrderedNgTest#second", "skips", "fails");
    fake = new FakeRun(directory, workers, TEST_RETRY);

    assertThat(FakeRun.verdicts(fake.run()))
        .containsExactly(
            "ATest#a flaky", "OrderedNgTest#first flaky", "OrderedNgTest#second failed");
  }

  @Test
  void aClassThatSharesStateIsRetriedWhole() throws IOException {
    workers
        .test("OrderedTest#first", "passes", "fails")
        .test("OrderedTest#second", "fails", "passes");

    assertThat(FakeRun.verdicts(fake().run("retries = 1")))
        .containsExactly("OrderedTest#first passed", "OrderedTest#second flaky");
    assertThat(workers.jvms)
        .hasSize(2)
        .containsOnly(List.of("OrderedTest#first", "OrderedTest#second"));
  }

  @ParameterizedTest
  @CsvSource({
    "good:passes bad:fails, failed",
    "good:passes bad:passes, flaky",
    "good:passes other:passes, failed"
  })
  void aRetryFindsItsInvocationAtAnotherIndex(String laterJvms, String status) throws IOException {
    workers.test("SetTest#p", "bad:fails good:passes", laterJvms);

    assertThat(FakeRun.verdicts(fake().run("retries = 1")))
        .containsExactly("SetTest#p[1]=bad " + status, "SetTest#p[2]=good passed");
  }

  @Test
  void anObjectsAddressDoesNotMakeItAnotherInvocation() throws IOException {
    workers.test("ATest#p", "Key@1b6d3586:fails", "Key@4554617c:passes");

    assertThat(FakeRun.verdicts(fake().run("retries = 1")))
        .containsExactly("ATest#p[1]=Key@? flaky");
  }

  @Test
  void aPassUnderANameThatTellsNothingIsConfirmedOnTheWholeSeries() throws IOException {
    workers.test(
        "SetTest#p", "Key@11111:fails Key@22222:passes", "Key@33333:passes Key@44444:fails");

    assertThat(FakeRun.verdicts(fake().run("retries = 1")))
        .containsExactly("SetTest#p[1]=Key@? failed", "SetTest#p[2]=Key@? passed");
  }

  @Test
  void anInvocationThatEachJvmPutElsewhereStillRuns() throws IOException {
    workers.test("SetTest#p", "good:passes bad:fails", "bad:fails good:passes");

    assertThat(FakeRun.verdicts(fake().run("isolation = 'invocation'")))
        .containsExactly(
            "SetTest#p[1]=good passed", "SetTest#p[2]=good passed", "SetTest#p[3]=bad failed");
  }

  @Test
  void aSeriesThatCannotBeCheckedAfterACrashIsNoPass() throws IOException {
    workers.test(
        "SetTest#p",
        "a:passes b:crashes c:fails",
        "c:fails b:passes a:passes",
        "c:fails b:passes a:passes",
        "a:crashes b:passes c:fails");

    Results results = fake().run("retries = 1");

    assertThat(FakeRun.verdicts(results)).contains("SetTest#p notRun", "SetTest#p[2]=b flaky");
    assertThat(RunVerdict.of(results).kind()).isEqualTo(RunVerdict.Kind.INCOMPLETE);
  }

  @Test
  void whateverTheOrderInEachJvmEveryInvocationRuns() throws IOException {
    Random random = new Random(3);
    List<String> names = List.of("a", "b", "c", "d", "e");
    for (int method = 0; method < 10; method++) {
      String[] orders = new String[8];
      for (int jvm = 0; jvm < orders.length; jvm++) {
        List<String> order = new ArrayList<>(names);
        Collections.shuffle(order, random);
        orders[jvm] = String.join(":passes ", order) + ":passes";
      }
      workers.test("SetTest#p" + method, orders);
    }

    Map<String, Set<String>> ran =
        Samples.all(fake().run("isolation = 'invocation'")).stream()
            .collect(
                Collectors.groupingBy(
                    TestResult::methodName,
                    Collectors.mapping(TestResult::invocation, Collectors.toSet())));

    assertThat(ran.values()).hasSize(10).containsOnly(Set.copyOf(names));
  }

  @Test
  void aRerunFindsTheRecordedInvocationAtAnotherIndex() throws IOException {
    workers.test("SetTest#p", "good:passes bad:fails");
    Selection recorded =
        Selection.ALL.ofRecorded(
            List.of(new Selection.RecordedTest("SetTest#p[1]", "SetTest", "bad")));

    Results results =
        fake()
            .run(
                fake.plan(fake.request().selecting(recorded)),
                new RunLimits(1, Integer.MAX_VALUE, 1, false));

    assertThat(FakeRun.verdicts(results))
        .containsExactly("SetTest#p[1]=good passed", "SetTest#p[2]=bad failed");
  }

  @Test
  void theLimitOnFailuresLeavesTheRestNotRun() throws IOException {
    workers.test("ATest#a", "fails").test("ATest#b", "passes");

    Results results = fake().run(fake.plan(fake.request()), new RunLimits(1, 1, 1, false));

    assertThat(FakeRun.verdicts(results)).containsExactly("ATest#a failed", "ATest#b notRun");
  }

  @Test
  void anEarlierModulesLimitDoesNotStopAtAFailureThatTheBuildIgnores() throws IOException {
    workers.test("ATest#a", "passes").test("BTest#b", "fails").test("CTest#c", "passes");
    fake = new FakeRun(directory, workers, IGNORING);
    Plan whole = fake.plan(fake.request());
    List<Plan> parts = whole.forks().stream().map(fork -> whole.with(List.of(fork))).toList();

    Results results =
        fake.run(parts.get(0), new ArrayDeque<>(parts.subList(1, 3)), new RunLimits(1, 1, 1, true));

    assertThat(FakeRun.verdicts(results)).contains("CTest#c passed");
  }

  @Test
  void aRepeatGivesOneFailureRate() throws IOException {
    workers.test("ATest#a", "passes", "fails", "passes");

    Results results =
        fake().run(fake.plan(fake.request()), new RunLimits(1, Integer.MAX_VALUE, 4, false));

    assertThat(Samples.all(results).get(0).outcome().warnings())
        .containsExactly("failed 1 of 4 runs (25%)");
  }

  @Test
  void aReporterThatStallsHoldsUpNoFork() throws IOException {
    workers.test("ATest#a", "passes").test("ATest#b", "passes").test("ATest#c", "passes");
    List<Integer> jvmsWhenReleased = new ArrayList<>();
    Reporter stalled =
        event -> {
          for (int waits = 0;
              workers.jvms.size() < 3 && waits < 3000 && jvmsWhenReleased.isEmpty();
              waits++) {
            LockSupport.parkNanos(10_000_000);
          }
          jvmsWhenReleased.add(workers.jvms.size());
        };

    fake().run(fake.plan(fake.request()), new RunLimits(1, Integer.MAX_VALUE, 1, false), stalled);

    assertThat(jvmsWhenReleased).containsOnly(3);
  }

  @Test
  void aForkOnDemandIsSkippedWhereARunWouldSkipIt() throws IOException {
    workers.test("ATest#a", "passes");
    PlannedFork planned = fake().plan(fake.request("[[override]]", "gpus = 1")).forks().get(0);
    List<Verdict> verdicts = new ArrayList<>();

    new OnDemandScheduler(fake.session, 1, 1)
        .run(
            PlannedFork.of(
                planned.variant(),
                planned.targets(),
                new Workload.InOrder(new Message(Protocol.ORDERED))),
            outcome -> verdicts.add(outcome.verdict()));

    assertThat(verdicts)
        .containsExactly(Verdict.of(Verdict.Kind.SKIPPED, "needs 1 GPU, and has 0"));
    assertThat(workers.jvms).isEmpty();
  }
}
