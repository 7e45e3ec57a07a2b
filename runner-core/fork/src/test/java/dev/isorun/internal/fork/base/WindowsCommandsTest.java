package dev.isorun.internal.fork.base;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WindowsCommandsTest {
  /** Splits a line by the rules of Microsoft's C runtime. */
  private static List<String> asAProgramReads(String line) {
    List<String> words = new ArrayList<>();
    StringBuilder word = new StringBuilder();
    boolean quoted = false;
    int backslashes = 0;
    for (int at = 0; at < line.length(); at++) {
      char next = line.charAt(at);
      if (next == '\\') {
        backslashes++;
        continue;
      }
      word.append("\\".repeat(next == '"' ? backslashes / 2 : backslashes));
      if (next == '"' && backslashes % 2 == 0) {
        if (quoted && line.startsWith("\"", at + 1)) {
          word.append(line.charAt(++at));
        } else {
          quoted = !quoted;
        }
      } else if (next == ' ' && !quoted) {
        words.add(word.toString());
        word.setLength(0);
      } else {
        word.append(next);
      }
      backslashes = 0;
    }
    words.add(word + "\\".repeat(backslashes));
    return words;
  }

  /** Drops the carets outside quotes, and fails where cmd would act on a character. */
  private static String asCmdPassesOn(String line) {
    StringBuilder passed = new StringBuilder();
    boolean quoted = false;
    for (int at = 0; at < line.length(); at++) {
      char next = line.charAt(at);
      quoted ^= next == '"';
      assertThat(quoted ? "%" : "%&|<>()").as(line).doesNotContain("" + next);
      passed.append(next == '^' && !quoted ? line.charAt(++at) : next);
    }
    return passed.toString();
  }

  @Test
  void anyWordsSurviveCmdAndTheProgramsOwnSplitting() {
    Random random = new Random(1);
    String letters = "a \"\\%^&|(*";
    for (int round = 0; round < 2000; round++) {
      List<String> words =
          Stream.generate(
                  () ->
                      random
                          .ints(random.nextInt(6), 0, letters.length())
                          .mapToObj(at -> "" + letters.charAt(at))
                          .collect(Collectors.joining()))
              .limit(3)
              .toList();
      assertThat(asAProgramReads(asCmdPassesOn(Shell.CMD.join(words)))).isEqualTo(words);
    }
  }

  @Test
  void aProgramsWordsAreQuotedOnlyWhereProcessBuilderWouldNot() {
    assertThat(WindowsCommands.quoted(List.of("java.exe", "a b", "{\"a\":1}", "*")))
        .containsExactly("java.exe", "a b", "\"{\"\"a\"\":1}\"", "\"*\"");
  }

  @Test
  void aBatchFileRefusesWhatCmdWouldCutOff() {
    for (String value : List.of("a\nb", "x".repeat(9000))) {
      assertThatThrownBy(() -> WindowsCommands.quoted(List.of("mvn.cmd", value)))
          .isInstanceOf(UsageException.class)
          .hasMessageContaining("maven.config");
    }
  }

  @Test
  void powerShellExpandsNothing() {
    assertThat(Shell.POWERSHELL.join(List.of("repro", "A$B#it's", "-Da.b=c", "--after")))
        .isEqualTo("repro 'A$B#it''s' '-Da.b=c' --after");
  }
}
