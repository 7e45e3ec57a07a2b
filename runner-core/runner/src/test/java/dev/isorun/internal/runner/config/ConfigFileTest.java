package dev.isorun.internal.runner.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isorun.internal.fork.base.UsageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigFileTest {

  @TempDir Path directory;

  @Test
  void readsEveryTable() throws IOException {
    ConfigFile file =
        read(
            """
            \uFEFFtimeout = 90
            tag = "fast"
            pairwise = true
            wrapper = "sanitizer --log 'a b'"
            jvm-arg = "-Dx=a b"

            [[override]]
            test = ["*DatabaseTest"]
            isolation = "class"

            [[config]]
            name = "simple"
            env = { PROTO = "Simple" }
            retries = 2

            [[program]]
            name = "smoke"
            main = "com.example.Smoke"
            args = ["--size", 8, ""]

            [[program]]
            name = "native"
            command = ["./native_test", "--quick"]

            [matrix]
            env = { P = ["LL", "LL128"], X = [1, "<unset>"] }
            exclude = [{ P = "LL128", X = 1 }]
            include = { P = "Simple" }
            """
                .replace("\n", "\r\n"));
    assertThat(Settings.of(file.options()).find(Option.TIMEOUT)).isEqualTo(Duration.ofSeconds(90));
    assertThat(Settings.of(file.options()).find(Option.WRAPPER))
        .containsExactly("sanitizer", "--log", "a b");
    assertThat(Settings.of(file.options()).jvmArgs()).containsExactly("-Dx=a b");
    assertThat(Selection.of(file.options()).tags()).containsExactly("fast");
    assertThat(file.overrides().get(0).selection().tests()).containsExactly("*DatabaseTest");
    assertThat(file.overrides().get(0).settings().find(Option.ISOLATION))
        .isEqualTo(Isolation.CLASS);
    assertThat(file.configs().get(0).name()).isEqualTo("simple");
    assertThat(file.configs().get(0).settings().env()).isEqualTo(Map.of("PROTO", "Simple"));
    assertThat(file.configs().get(0).settings().find(Option.RETRIES)).isEqualTo(2);
    assertThat(file.programs())
        .containsExactly(
            new Program(
                "smoke",
                "com.example.Smoke",
                List.of("--size", "8", ""),
                null,
                null,
                Settings.NONE),
            new Program(
                "native", null, List.of("./native_test", "--quick"), null, null, Settings.NONE));
    assertThat(file.options().isSet(Option.PAIRWISE)).isTrue();
    assertThat(file.matrix().cells())
        .hasToString("[{P=LL, X=1}, {P=LL, X=null}, {P=LL128, X=null}, {P=Simple}]");
  }

  @Test
  void layersVariablesAndKeepsNumbersAsWritten() throws IOException {
    Files.writeString(directory.resolve("ci.env"), "A=file\nB=file\nC=file\n");
    ConfigFile file =
        read(
            """
            env-file = "ci.env"
            unset-env = "C"
            env = { B = 1.10, D = 0x10, E = true, F = 1_000, "g.h" = "<unset>" }
            """);
    assertThat(Settings.of(file.options()).env())
        .hasToString("{A=file, B=1.10, C=null, D=0x10, E=true, F=1000, g.h=null}");
  }

  @Test
  void takesTheCommandLinesForms() throws IOException {
    ConfigFile file = read("env = ['A=b=c']\nmatrix = ['K=a,b']");
    assertThat(Settings.of(file.options()).env()).isEqualTo(Map.of("A", "b=c"));
    assertThat(file.matrix().cells()).hasToString("[{K=a}, {K=b}]");
  }

  @Test
  void givesTheOtherOptionsTypedValues() throws IOException {
    ConfigFile file =
        read(
            """
            jobs = 4
            fail-fast = true
            json = "-"
            html = "out/r.html"
            build-arg = "-Pci"
            class-path = ["a", "b"]
            """);
    Options options = file.options();
    assertThat(options.find(Option.JOBS)).isEqualTo(4);
    assertThat(options.isSet(Option.FAIL_FAST)).isTrue();
    assertThat(options.find(Option.JSON)).isEqualTo(Path.of("-"));
    assertThat(options.find(Option.HTML)).isEqualTo(directory.resolve("out/r.html"));
    assertThat(options.all(Option.BUILD_ARG)).containsExactly("-Pci");
    assertThat(options.all(Option.CLASS_PATH))
        .containsExactly(directory.resolve("a").toString(), directory.resolve("b").toString());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ;timeuot = 1|2|did you mean 'timeout'?
          fail_fast = true|1|did you mean 'fail-fast'?
          ;timeout = 60s|2|not valid TOML
          jobs = 1;jobs = 2|2|not valid TOML
          ;timeout = 'soon'|2|not a duration
          retries = -1|1|whole number
          overlap-at = [80, 70000]|1|from 1 to 65535
          overlap-at = 'localhost:5432'|1|one port's number
          fail-fast = 'yes'|1|true or false
          jobs = [1]|1|a single value
          test = [;'a',;'']|3|is empty
          java = 'nowhere'|1|not a JDK
          env-file = 'missing'|1|no such file
          [env];'A B' = 1|2|not a variable name
          [env];A = [1]|2|a single value
          config = 'simple'|1|[[config]]
          ;[[config]];test = 'a'|2|needs a name
          [[config]];nmae = 'a'|2|did you mean 'name'?
          [[config]];name = 'a';[[config]];name = 'a'|4|duplicate config name 'a', first on line 2
          [[override]];jobs = 1|2|unknown key 'jobs' in [[override]]
          [[program]];name = 'a'|1|either main or command
          [[program]];name = 'a';command = []|3|name an executable
          [[program]];name = 'a';command = 'x';jvm-arg = '-ea'|4|does nothing
          [matrix];K = [1]|2|unknown key 'K' in [matrix]
          [matrix.env];K = []|2|no values
          [matrix];env.PROTO = [1];exclude = [{ PROT = 1 }]|3|did you mean 'PROTO'?
          [matrix];env.K = ['LL'];exclude = [{ K = 'll' }]|3|did you mean 'LL'?
          [matrix];include = [{}]|2|names no variable
          """)
  void givesTheLineOfAMistake(String lines, int line, String message) {
    assertThatThrownBy(() -> read(lines.replace(';', '\n')))
        .isInstanceOf(UsageException.class)
        .hasMessageContainingAll("isorun.toml:" + line + ": ", message);
  }

  @Test
  void refusesHugeAndDeepFiles() {
    assertThatThrownBy(() -> read("#".repeat((4 << 20) + 1))).hasMessageContaining("4 MiB");
    assertThatThrownBy(() -> read("test = " + "[".repeat(20_000)))
        .hasMessageContaining("isorun.toml:1: ");
  }

  private ConfigFile read(String text) throws IOException {
    return ConfigFile.read(Files.writeString(directory.resolve("isorun.toml"), text));
  }
}
