package dev.isorun.internal.runner.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.runner.config.Options;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OwnInputsTest {
  @TempDir Path temp;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "env-file = 'input'",
        "wrapper = 'sh input'",
        "jvm-arg = ['-javaagent:a.jar=file=input']",
        "[[override]]\ntest = 'A'\nenv-file = 'input'"
      })
  void keyFollowsTheContentOfANamedFileAndNotItsPlace(String config) throws IOException {
    assertThat(key("first", config, "A=1"))
        .isEqualTo(key("moved", config, "A=1"))
        .isNotEqualTo(key("changed", config, "A=2"));
  }

  private String key(String checkout, String config, String content) throws IOException {
    Path root = Files.createDirectory(temp.resolve(checkout));
    Files.writeString(root.resolve("isorun.toml"), config);
    Files.writeString(root.resolve("input"), content);
    return OwnInputs.key(root, Options.NONE, root);
  }
}
