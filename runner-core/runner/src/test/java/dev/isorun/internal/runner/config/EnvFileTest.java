package dev.isorun.internal.runner.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isorun.internal.fork.base.ShellWords;
import dev.isorun.internal.fork.base.UsageException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EnvFileTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({"UTF-8,LF", "UTF-8,CRLF", "UTF-16LE,CRLF", "UTF-16BE,CR"})
  void readsWhatPeopleWrite(String charset, String ending) throws IOException {
    String text =
        """
        \uFEFFexport A=1
          # it's a comment

        B = two words   # comment
        C="a\\tb \\"c\\" \\d # kept" # comment
        D='$HOME \\n'
        E=
        F= # comment
        G=#fff
        H="one
        two"
        I=a=é${isorun.slot}
        J=gone
        unset J K # comment
        export A
        export=it's""";
    String saved = text.replace("\n", ending.replace("CR", "\r").replace("LF", "\n"));
    Map<String, String> expected = new TreeMap<>();
    expected.putAll(Map.of("A", "1", "B", "two words", "C", "a\tb \"c\" \\d # kept"));
    expected.putAll(Map.of("D", "$HOME \\n", "E", "", "F", "", "G", "#fff", "H", "one\ntwo"));
    expected.putAll(Map.of("I", "a=é${isorun.slot}", "export", "it's"));
    expected.put("J", null);
    expected.put("K", null);
    assertThat(read(saved.getBytes(charset))).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "B|has no '='",
        "B: 1|has no '='",
        "=1|name is empty",
        "set B=1|not a variable name",
        "B=\"open\\|no closing \"",
        "B='a' b|text follows",
        "export B=1 C=2|its own line"
      })
  void givesTheLineOfAMistake(String line, String message) {
    assertThatThrownBy(() -> read(("A='1\n2'\n" + line).getBytes(StandardCharsets.UTF_8)))
        .isInstanceOf(UsageException.class)
        .hasMessageContainingAll(".env:3: ", message);
  }

  @Test
  void refusesOtherEncodingsAndNul() {
    assertThatThrownBy(() -> read("A=1\nB=é\n".getBytes(StandardCharsets.ISO_8859_1)))
        .hasMessageContaining(".env:2: this is not UTF-8");
    assertThatThrownBy(() -> read(new byte[] {'A', '=', 0})).hasMessageContaining("NUL");
  }

  @Test
  void readsBackWhateverIsQuotedForAShell() throws IOException {
    Random random = new Random(1);
    String alphabet = "a é'\"\\#=$\n\t";
    Map<String, String> expected = new TreeMap<>();
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < 500; i++) {
      StringBuilder value = new StringBuilder();
      random.ints(i % 9, 0, alphabet.length()).forEach(c -> value.append(alphabet.charAt(c)));
      expected.put("V" + i, value.toString());
      text.append("export V" + i + "=" + ShellWords.quote(value.toString()) + "\n");
    }
    assertThat(read(text.toString().getBytes(StandardCharsets.UTF_8))).isEqualTo(expected);
  }

  private Map<String, String> read(byte[] bytes) throws IOException {
    return EnvFile.read(Files.write(directory.resolve(".env"), bytes));
  }
}
