package dev.isorun.internal.fork.base;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
  @ParameterizedTest
  @CsvSource({
    "500ms, 500",
    "90, 90000",
    "2m, 120000",
    "PT1M, 60000",
    "1.5s, 1500",
    "1m 30S, 90000",
    "1h, 3600000"
  })
  void parses(String text, long millis) {
    assertThat(Durations.parse(text)).isEqualTo(Duration.ofMillis(millis));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "0", "-1s", "soon", "5 days", "1e3", "P", "99999999999999999999h", "1 2"})
  void refusesWithExamples(String text) {
    assertThatThrownBy(() -> Durations.parse(text))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("500ms");
  }

  @Test
  void readsBackWhatItFormats() {
    new Random(3)
        .longs(500, 1, 10_000_000)
        .forEach(
            millis ->
                assertThat(Durations.parse(Durations.format(Duration.ofMillis(millis))).toMillis())
                    .isBetween(millis - 999, millis));
  }
}
