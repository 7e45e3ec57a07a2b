package dev.isorun.internal.fork.model;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InvocationNamesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "[1] mode = 1 | mode = 1 | true",
        "1: a | : a | true",
        "m[0: a] | m[: a] | true",
        "m[0] | m[] | false",
        "repetition 1 of 3 | repetition 1 of 3 | true",
        "adds [a: 1, #0] | adds [a: 1, #] | true",
        "mail bob@example.org | mail bob@example.org | true",
        "[1] a.Key@1b6d3586 | a.Key@? | false",
        "[1] a.T$$Lambda$401/0x00007f2a4c0a1c28@6d86b085 | a.T$$Lambda@? | false",
        "[1] | '' | false"
      })
  void keepsWhatIsTheSameInEveryJvm(String displayName, String names, boolean identifies) {
    assertThat(InvocationNames.of(null, displayName, 1)).isEqualTo(names);
    assertThat(InvocationNames.identifies(names)).isEqualTo(identifies);
  }
}
