package dev.isorun.internal.fork.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.isorun.internal.fork.jvm.Environment;
import dev.isorun.internal.fork.model.LogSlice;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.fork.model.TestOutcome;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.fork.process.Exit;
import dev.isorun.internal.fork.process.Fork;
import dev.isorun.internal.fork.process.ForkHost;
import dev.isorun.internal.fork.touch.Recording;
import dev.isorun.internal.worker.protocol.Message;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a wait for another fork does to an attempt's outcomes and to its clock. */
class CountedAttemptTest {
  private final List<TestOutcome> heard = new ArrayList<>();
  @TempDir Path directory;
  private boolean lasting;
  private ForkHost host;
  private Recording recording;
  private CountedAttempt attempt;

  @BeforeEach
  void open() throws IOException {
    host = new ForkHost(directory);
    assumeTrue(host.recorder().isPresent(), () -> host.whyNoRecorder().orElseThrow());
    recording = host.recorder().orElseThrow().open(null);
    attempt = new CountedAttempt(heard::add, recording, () -> lasting, new DiscardedFailures());
  }

  @AfterEach
  void close() throws IOException {
    if (recording != null) {
      recording.close();
    }
    host.close();
  }

  private void finish(Verdict.Kind kind) {
    finish(kind, null);
  }

  private void finish(Verdict.Kind kind, String message) {
    LogSlice none = new LogSlice(directory.resolve("log"), 0, 0);
    TestInfo test = new TestInfo("a", null, null, null, "a");
    attempt.finished(
        new TestOutcome(test, Verdict.of(kind, message), 600_000, List.of(), none, none));
  }

  private void waitForAnother() {
    recording.setWaiting(true);
    recording.markDelayed();
    while (recording.waited().toMillis() == 0) {
      Thread.onSpinWait();
    }
    recording.setWaiting(false);
  }

  @Test
  void aFailureAloneIsNoReasonToRunAgain() {
    finish(Verdict.Kind.FAILED);

    assertThat(heard).hasSize(1);
    assertThat(recording.isDiscarded()).isFalse();
  }

  @Test
  void theWaitIsTakenOffTheTestThatWaited() {
    waitForAnother();
    finish(Verdict.Kind.PASSED);
    finish(Verdict.Kind.PASSED);

    assertThat(heard)
        .map(TestOutcome::durationMs)
        .containsExactly(600_000 - recording.waited().toMillis(), 600_000L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"FAILED", "TIMED_OUT", "SKIPPED"})
  void whatMayComeFromTheWaitDiscardsTheRestOfTheAttempt(Verdict.Kind kind) {
    waitForAnother();
    finish(kind);
    finish(Verdict.Kind.PASSED);

    assertThat(heard).isEmpty();
    assertThat(recording.isDiscarded()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "expected: <1> but was: <0>, true",
    "java.util.concurrent.TimeoutException: saves(), false",
    "test timed out after 100 milliseconds, false",
    "execution exceeded timeout of 100 ms by 9 ms, false"
  })
  void afterALastingChangeOnlyATimeLimitEarnsASecondAttempt(String message, boolean stands) {
    lasting = true;
    waitForAnother();
    finish(Verdict.Kind.FAILED, message);
    assertThat(recording.isDiscarded()).isEqualTo(!stands);
    assertThat(heard).hasSize(stands ? 1 : 0);
  }

  @Test
  void aPassDoesNotCountWhileAThreadStillWaits() {
    waitForAnother();
    recording.setWaiting(true);
    finish(Verdict.Kind.PASSED);
    assertThat(heard).isEmpty();
  }

  @Test
  void theTimeoutStandsStillDuringAWait() throws IOException {
    Environment environment = new Environment(directory, Map.of(), false);
    Fork fork =
        host.start(List.of("sleep", "600"), environment, host.files("fork").recordedIn(recording));
    recording.setWaiting(true);
    Fork.Observer stopsOnceTheClockLags =
        new Fork.Observer() {
          @Override
          public void on(Message event) {}

          @Override
          public void waiting(Duration quiet) {
            Duration waited = recording.waited();
            if (waited.toMillis() > 200 && quiet.compareTo(waited.dividedBy(10)) < 0) {
              recording.stop();
            }
          }
        };

    Duration limit = Duration.ofSeconds(30);
    assertThat(fork.await(limit, limit, stopsOnceTheClockLags).cause())
        .isEqualTo(Exit.Cause.CANCELLED);
  }
}
