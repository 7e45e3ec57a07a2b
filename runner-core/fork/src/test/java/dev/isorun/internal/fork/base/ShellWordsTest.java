package dev.isorun.internal.fork.base;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShellWordsTest {
  @Test
  void quotesGroupAndBackslashesStay() {
    assertThat(
            ShellWords.split(" -Dx=\"a b\"\n-javaagent:'dir with space/a.jar' C:\\dir \"\" a\\\"b"))
        .containsExactly("-Dx=a b", "-javaagent:dir with space/a.jar", "C:\\dir", "", "a\"b");
  }

  @Test
  void anOpenQuoteIsRefused() {
    assertThatThrownBy(() -> ShellWords.split("a 'b"))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("never closed");
  }

  @Test
  void aRealShellAndSplitBothReadBackWhatWasJoined(@TempDir Path directory) throws Exception {
    Random random = new Random(2);
    String alphabet = "a '\"\\$`*?#~!;&|<>(){}[]\n\t=";
    List<String> words = new ArrayList<>();
    for (int i = 0; i < 300; i++) {
      words.add(
          random
              .ints(random.nextInt(6), 0, alphabet.length())
              .mapToObj(at -> "" + alphabet.charAt(at))
              .collect(Collectors.joining()));
    }
    String line = ShellWords.join(words);

    Process shell =
        new ProcessBuilder("sh", "-c", "printf '%s\\0' " + line)
            .directory(directory.toFile())
            .start();

    assertThat(new String(shell.getInputStream().readAllBytes(), UTF_8))
        .isEqualTo(String.join("\0", words) + "\0");
    assertThat(ShellWords.split(line)).isEqualTo(words);
  }
}
