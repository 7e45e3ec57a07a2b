package dev.isorun.internal.runner.select;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TagExpressionTest {
  @ParameterizedTest
  @CsvSource({
    "a, true",
    "c, false",
    "a & !b, false",
    "c & b | a, true",
    "c & (b | a), false",
    "!!a, true",
    "any(), true",
    "none(), false",
    "two words, true"
  })
  void matchesLabels(String text, boolean expected) {
    assertThat(new TagExpression(text).matches(Set.of("a", "b", "two words"))).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"''", "a &", "(a", "a)", "a b", "| a", "!"})
  void knowsAMistake(String text) {
    assertThat(new TagExpression(text).isWellFormed()).isFalse();
  }
}
