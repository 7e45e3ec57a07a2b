package dev.isorun.internal.fork.ctest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutputPatternTest {
  private static boolean finds(OutputPattern pattern, String text) {
    for (byte value : text.getBytes(UTF_8)) {
      pattern.feed(value & 0xff);
    }
    return pattern.finish();
  }

  @ParameterizedTest
  @CsvSource({
    "\\d, d, true", "\\d, 1, false", "a{2}, a{2}, true", "a{2}, aa, false", "[\\]x, \\x, true",
    "[]a], ], true", "[^]a], ], false", "[a-], -, true", "[a-c], b, true", "[a&&b], &, true",
    "^..$, \u00e9, true", "^$, '', true"
  })
  void readsCMakesDialect(String expression, String text, boolean expected) {
    assertThat(finds(OutputPattern.compile(expression).orElseThrow(), text)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"*a", "a**", "a+?", "(a", "a)", "[a", "a\\", "[c-a]", "(a*)*"})
  void refusesWhatCMakeDoes(String expression) {
    assertThat(OutputPattern.compile(expression)).isEmpty();
  }

  @Test
  void agreesWithJavaWhereTheDialectsMeet() {
    Random random = new Random(1);
    List<String> pieces = List.of("a", "b", ".", "[^a]", "(", ")", "|", "*", "+", "?", "^", "$");
    int compiled = 0;
    for (int round = 0; round < 20_000; round++) {
      String expression =
          random
              .ints(random.nextInt(8), 0, pieces.size())
              .mapToObj(pieces::get)
              .collect(Collectors.joining());
      String text =
          random
              .ints(random.nextInt(6), 0, 3)
              .mapToObj(i -> "ab\n".substring(i, i + 1))
              .collect(Collectors.joining());
      Optional<OutputPattern> pattern = OutputPattern.compile(expression);
      if (pattern.isPresent()) {
        compiled++;
        Pattern java = Pattern.compile(expression.replace("$", "\\z"), Pattern.DOTALL);
        assertThat(finds(pattern.get(), text))
            .as("%s in %s", expression, text)
            .isEqualTo(java.matcher(text).find());
      }
    }
    assertThat(compiled).isGreaterThan(5000);
  }

  @Test
  void takesAnOutputThatWouldOverflowABacktrackingMatcher() {
    assertThat(finds(OutputPattern.compile("a(.|\n)*z").orElseThrow(), "a\n".repeat(100_000) + "z"))
        .isTrue();
  }
}
