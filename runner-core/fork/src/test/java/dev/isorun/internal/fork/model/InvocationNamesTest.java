package dev.isorun.internal.fork.model;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InvocationNamesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "[12] mode = a | mode = a | true",
        "adds [a: 1, #3] | adds [a: 1, ] | true",
        "mail bob@example.org | mail bob@example.org | true",
        "[1] a.Key@1b6d3586 | a.Key@? | false",
        "[1] a.T$$Lambda$401/0x00007f2a4c0a1c28@6d86b085 | a.T$$Lambda@? | false",
        "[1] | '' | false"
      })
  void keepsWhatIsTheSameInEveryJvm(String displayName, String names, boolean identifies) {
    assertThat(InvocationNames.of(null, displayName)).isEqualTo(names);
    assertThat(InvocationNames.identifies(names)).isEqualTo(identifies);
  }
}
