package dev.isorun.internal.runner.config;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColorChoiceTest {
  @ParameterizedTest
  @CsvSource({
    "AUTO, true, , true",
    "AUTO, true, '', true",
    "AUTO, true, 1, false",
    "AUTO, false, , false",
    "ALWAYS, false, 1, true",
    "NEVER, true, , false"
  })
  void colourTakesATerminalAndNoNoColorUnlessItIsAskedFor(
      ColorChoice color, boolean tty, String noColor, boolean used) {
    assertThat(color.isUsed(tty, noColor)).isEqualTo(used);
  }
}
