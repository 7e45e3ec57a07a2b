package dev.isorun.internal.runner;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.fork.clone.Cloning;
import dev.isorun.internal.fork.clone.plan.CloneRequest;
import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.schedule.RunLimits;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The forks of a class become one if its application cannot be copied. */
class ClassJoiningTest extends FakeRunTestBase {
  private void runByClass(String name) {
    workers.cloning =
        new Cloning() {
          @Override
          public boolean sharesApplication(CloneRequest fork) {
            return true;
          }

          @Override
          public boolean runsByClass(CloneRequest fork) {
            return fork.mayJoinClass() && fork.classes().contains(name);
          }
        };
  }

  @BeforeEach
  void script() {
    runByClass("none");
    workers
        .test("ATest#a", "passes")
        .test("ATest#b", "passes")
        .test("ATest#p", "x:passes y:passes")
        .test("BTest#a", "passes")
        .test("BTest#b", "passes");
  }

  @Test
  void aClassGetsOneJvmHoweverManySlotsAreFree() throws IOException {
    runByClass("ATest");

    Results results = fake().run(fake.plan(fake.request()), new RunLimits(4, 1, 1, false));

    assertThat(FakeRun.verdicts(results)).hasSize(6).allMatch(one -> one.endsWith(" passed"));
    assertThat(workers.jvms)
        .containsExactlyInAnyOrder(
            List.of("ATest#a", "ATest#b", "x", "y"), List.of("BTest#a"), List.of("BTest#b"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"isolation = 'method'", "share-setup = false", "start = 'fresh'"})
  void theUserCanStillHaveItSplit(String option) throws IOException {
    runByClass("ATest");

    fake().run(option);

    assertThat(workers.jvms).hasSize(5);
  }

  @Test
  void aRunningForkTakesOverItsClassAndLosesNoTestToACrash() throws IOException {
    workers.test("ATest#b", "crashes", "passes").offersClass = true;

    assertThat(FakeRun.verdicts(fake().run("retries = 1")))
        .contains("ATest#a passed", "ATest#b flaky", "ATest#p[1]=x passed", "ATest#p[2]=y passed");
    assertThat(workers.jvms)
        .hasToString("[[ATest#a, ATest#b], [x, y], [ATest#b], [BTest#a], [BTest#b]]");
  }

  @Test
  void whatAJoinedForkLeavesWhenTheRunEndsIsNamedAsNotRun() throws IOException {
    workers.test("ATest#a", "crashes").offersClass = true;

    Results results = fake().run(fake.plan(fake.request()), new RunLimits(1, 1, 1, false));

    assertThat(FakeRun.verdicts(results))
        .containsExactly(
            "ATest#a crashed",
            "ATest#b notRun",
            "ATest#p notRun",
            "BTest#a notRun",
            "BTest#b notRun");
  }
}
