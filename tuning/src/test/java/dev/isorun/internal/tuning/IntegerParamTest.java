package dev.isorun.internal.tuning;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IntegerParamTest {
  @ParameterizedTest
  @CsvSource({
    "'', 7",
    "true, 0",
    "010, 8",
    "08, 0",
    "0x10, 16",
    "0x, 0",
    "0b1, 0",
    "1K, 1",
    "' -12 ', -12",
    "+-1, 0",
    "9223372036854775808, 7"
  })
  void readsAsCDoes(String text, long expected) {
    assertThat(read(text)).isEqualTo(expected);
  }

  @Test
  void readsBackAnyNumberInAnyBase() {
    new Random(1)
        .longs(500)
        .forEach(
            number -> {
              String sign = number < 0 ? "-" : "";
              long size = Math.abs(number);
              assertThat(
                      Stream.of(
                              Long.toString(size),
                              "0" + Long.toOctalString(size),
                              "0X" + Long.toHexString(size))
                          .map(digits -> read(sign + digits)))
                  .containsOnly(number);
            });
  }

  private static long read(String text) {
    return new IntegerParam("N", 7).read(Map.of("N", text));
  }
}
