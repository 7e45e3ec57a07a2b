package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which classes are split into a JVM for each test, and which would change their verdict. */
class SplittingIT {
  @TempDir static Path directory;
  private static Ran ran;

  private static String classPath;

  @BeforeAll
  static void runAll() {
    String libraries =
        Fixtures.jars("junit-|opentest4j|apiguardian|hamcrest")
            + File.pathSeparator
            + CloningFixture.TESTNG;
    Path classes = Fixtures.classes("splitting", libraries);
    classPath = classes + File.pathSeparator + libraries;
    ran =
        Isorun.in(directory)
            .run(
                "run",
                "--class-path",
                classPath,
                "-Djunit.jupiter.execution.parallel.enabled=true",
                "-Djunit.jupiter.execution.parallel.config.strategy=fixed",
                "-Djunit.jupiter.execution.parallel.config.fixed.parallelism=4")
            .exitedWith(1);
  }

  @Test
  void aCheckAfterTheClassSeesAllOfItsTests() {
    assertThat(ran.verdicts())
        .contains("EveryStateTest#open passed", "EveryStateTest#paid passed")
        .contains("QuotaTest#first failed", "QuotaTest#second failed");
    assertThat(ran.test("QuotaTest#first").get("message").asText()).contains("2 requests");
  }

  @Test
  void aCheckInWhatJunitClosesSeesAllOfTheTests() {
    assertThat(ran.verdicts()).contains("AutoClosedTest#first failed", "StoredTest#first failed");
  }

  @Test
  void aSoftAssertionReachesTheTestThatReportsIt() {
    assertThat(ran.verdicts()).contains("SoftTest#reports failed", "HeldSoftTest#reports failed");
  }

  @Test
  void aFailureThatARunnerReportsLateCounts() {
    assertThat(ran.verdicts()).contains("LateTest#passes failed");
  }

  @Test
  void anInterceptorThatMayChooseOtherwiseAfterTheSetUpIsRefused(@TempDir Path elsewhere) {
    assertThat(
            Isorun.in(elsewhere)
                .run("run", "--class-path", classPath, "--test", "Intercepted")
                .exitedWith(3)
                .err())
        .contains("Intercepted#needsService", "--ignore-setting interceptor");
  }

  @Test
  void aTearDownThatTripsOverTheSplitFailsNothing() {
    assertThat(ran.verdicts()).contains("SummaryTest#first passed", "SummaryTest#second passed");
    assertThat(ran.test("SummaryTest#first").get("warnings").toString()).contains("one JVM");
  }

  @Test
  void aFlakyTearDownIsNotExcused() {
    assertThat(ran.tests())
        .extractingByKeys("UnsteadyTest#first", "UnsteadyTest#second")
        .filteredOn(test -> test.get("status").asText().equals("failed"))
        .singleElement()
        .satisfies(test -> assertThat(test.get("stdout").asText()).contains("closing"));
  }

  @Test
  void reproRunsWhatAVerdictRestsOn() {
    Isorun isorun = Isorun.in(directory);
    isorun.run("repro", "com.example.MeetingTest#meets[1]").exitedWith(0);
    isorun.run("repro", "com.example.QuotaTest#first").exitedWith(1);
  }

  @Test
  void aTimeLimitForTheClassCoversAllOfItsTests() {
    assertThat(ran.test("BudgetTest#first").get("pid"))
        .isEqualTo(ran.test("BudgetTest#second").get("pid"));
  }

  @Test
  void stepsRunInTheOrderOfTheirPriorities() {
    assertThat(ran.verdicts()).contains("CheckoutTest#buys passed", "CheckoutTest#fills passed");
  }

  @Test
  void concurrentRepetitionsOverlap() {
    assertThat(ran.verdicts())
        .contains("MeetingTest#meets[1] passed", "MeetingTest#meets[2] passed");
  }

  @Test
  void ordinaryClassesAreStillSplit() {
    assertThat(ran.verdicts())
        .filteredOn(verdict -> verdict.matches("(Tidy|Folder|Unordered)Test.*"))
        .hasSize(6)
        .allMatch(verdict -> verdict.endsWith(" passed"));
  }
}
