package dev.isorun.internal.fork.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.fork.model.Verdict;
import org.junit.jupiter.api.Test;

class DiscardedFailuresTest {
  private static final Verdict PASSED = Verdict.of(Verdict.Kind.PASSED, null);

  @Test
  void aPassCountsOnlyIfTheFailedAttemptLeftNothingChanged() {
    DiscardedFailures failures = new DiscardedFailures();
    failures.add("undone", Verdict.of(Verdict.Kind.FAILED, "too slow"));
    failures.attemptEnded(null);
    failures.add("golden", Verdict.of(Verdict.Kind.FAILED, "differs"));
    failures.attemptEnded("/project/golden.txt");

    assertThat(failures.judge("undone", PASSED)).isEqualTo(PASSED);
    assertThat(failures.judge("golden", PASSED).kind()).isEqualTo(Verdict.Kind.FAILED);
    assertThat(failures.judge("golden", PASSED).message())
        .contains("differs", "/project/golden.txt");
  }
}
