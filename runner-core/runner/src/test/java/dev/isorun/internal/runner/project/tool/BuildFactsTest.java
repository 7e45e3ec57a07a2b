package dev.isorun.internal.runner.project.tool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import java.util.Random;
import org.junit.jupiter.api.Test;

class BuildFactsTest {
  @Test
  void anyTextSurvives() {
    Random random = new Random(7);
    String alphabet = "\\\t\n\r ntu0é\"\u2028\0";
    for (int i = 0; i < 2000; i++) {
      StringBuilder text = new StringBuilder();
      random
          .ints(random.nextInt(8), 0, alphabet.length())
          .forEach(c -> text.append(alphabet.charAt(c)));
      String value = text.toString();
      assertThat(BuildFacts.parse(BuildFacts.line("key", value, value)).pairs("key"))
          .containsOnly(entry(value, value));
    }
  }

  @Test
  void testSectionsComeInTheOrderOfTheReactor() {
    BuildFacts facts =
        BuildFacts.parse(
            "tests\tb\nposition\t1\n\nsource\tx\n\ntests\ta\nposition\t0\n\ntests\tc\nposition\t1\n");
    assertThat(facts.testSections())
        .extracting(s -> s.text("tests"))
        .containsExactly("a", "b", "c");
  }
}
