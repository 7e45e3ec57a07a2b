package dev.isorun.internal.runner.order;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.fork.model.LogSlice;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.fork.model.TestOutcome;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.worker.protocol.Protocol;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The trials that end after some time, on a clock that moves only as their tests run. */
class TimeBudgetsTest {
  private static final Target SUBJECT = test("subject");
  private static final List<Target> CANDIDATES =
      IntStream.range(0, 20).mapToObj(i -> test("candidate" + i)).toList();

  @TempDir Path directory;
  private long nanos;

  @ParameterizedTest
  @CsvSource({"60000, 11, 11", "60000, 12, -1", "1, 19, 19"})
  void theFirstTwelveCleanersAreTriedHoweverSlowAndTheRestWhileThereIsTime(
      long millis, int cleaner, int hit) {
    CleanerSweep sweep =
        new CleanerSweep(List.of(test("culprit")), CANDIDATES, List.of(SUBJECT), () -> nanos);

    play(sweep, millis, test -> sweep.resultOf(CANDIDATES.get(cleaner)) != null);

    assertThat(sweep.hit()).isEqualTo(hit);
  }

  @Test
  void aSubjectThatIsItsOwnCulpritCountsOnlyJustAfterACandidate() {
    CleanerSweep sweep =
        new CleanerSweep(List.of(SUBJECT), CANDIDATES, List.of(SUBJECT), () -> nanos);

    // It passes at first, and as the first of its two runs after the second candidate.
    play(sweep, 1, test -> List.of(0, 3).contains(sweep.runsOf(SUBJECT).size()));

    assertThat(sweep.hit()).isOne();
  }

  @ParameterizedTest
  @CsvSource({"60000, true, 3", "100, true, 8", "1, true, 50", "1, false, 1"})
  void aSubjectIsRepeatedUntilItFailsOrHasHadThreeRunsAndItsTime(
      long millis, boolean passes, int runs) {
    TrialResults repetition = new ConcurrentSearch.Repetition(SUBJECT, 50, () -> nanos);

    play(repetition, millis, test -> passes);

    assertThat(repetition.runsOf(SUBJECT)).hasSize(runs);
  }

  /** Runs the order as a JVM would, where each test takes so long. */
  private void play(TrialResults trial, long millis, Predicate<Target> passes) {
    LogSlice noOutput = new LogSlice(directory, 0, 0);
    trial.starting(new ForkFiles(directory, directory));
    for (Target test : trial.order()) {
      if (Files.exists(directory.resolve(Protocol.STOP_FILE))) {
        return;
      }
      trial.started(test.test());
      nanos += Duration.ofMillis(millis).toNanos();
      Verdict verdict =
          Verdict.of(passes.test(test) ? Verdict.Kind.PASSED : Verdict.Kind.FAILED, null);
      trial.finished(new TestOutcome(test.test(), verdict, millis, List.of(), noOutput, noOutput));
    }
  }

  private static Target test(String method) {
    return new Target(new TestInfo("A#" + method, null, "A", method, method), "A", null);
  }
}
