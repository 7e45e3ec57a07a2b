package dev.isorun.internal.worker.clone.samples;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParameterizedSample {
  @ParameterizedTest
  @ValueSource(ints = 1)
  void values(int value) {
    assertEquals(1, value);
  }

  @ParameterizedTest
  @MethodSource("texts")
  void rows(String text) {
    assertEquals("a", text);
  }

  static Stream<Arguments> texts() {
    return Stream.of(Arguments.of("a"));
  }
}
