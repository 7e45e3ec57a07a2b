package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

/** The archive, unpacked outside the checkout, and the libraries' sources and Javadoc. */
@EnabledIfSystemProperty(
    named = "isorun.release",
    matches = ".+",
    disabledReason = "-Dquick builds no release")
class ReleaseIT {
  private static final String VERSION = System.getProperty("isorun.release");

  @TempDir static Path directory;
  private static Path home;

  @BeforeAll
  static void unpack() throws IOException {
    Path parent = Files.createDirectory(directory.resolve("my tools"));
    run(parent, "tar", "xzf", Isorun.ROOT + "/cli/target/isorun-" + VERSION + ".tar.gz");
    home = parent.resolve("isorun-" + VERSION);
  }

  @Test
  void runsAMavenProjectThroughALink() throws IOException {
    Path link = Files.createSymbolicLink(directory.resolve("isorun"), home.resolve("bin/isorun"));
    Path project = Fixtures.copy("hello", directory);
    assertThat(run(project, link.toString(), "--version").out())
        .isEqualTo("isorun " + VERSION + "\n");
    assertThat(run(project, link.toString(), "run").verdicts())
        .hasSize(2)
        .allMatch(verdict -> verdict.endsWith(" passed"));
  }

  @Test
  void anOldJdkWithoutAReleaseFileIsLeftToTheTests() throws IOException {
    Path java = Files.createDirectories(directory.resolve("old/bin")).resolve("java");
    Files.writeString(
        java,
        """
        #!/bin/sh
        case $* in
          *-version) echo 'openjdk version "11.0.2"' >&2 ;;
          *InstalledJdks) exec "$ISORUN_JAVA_HOME/bin/java" "$@" ;;
        esac
        """);
    assertThat(java.toFile().setExecutable(true)).isTrue();
    Ran ran =
        Isorun.in(directory)
            .env("JAVA_HOME", directory.resolve("old").toString())
            .env("ISORUN_JAVA_HOME", System.getProperty("java.home"))
            .startCommand(List.of(home.resolve("bin/isorun").toString(), "--version"))
            .await();
    assertThat(ran.exitedWith(0).out()).isEqualTo("isorun " + VERSION + "\n");
  }

  @ParameterizedTest
  @CsvSource({"doc, doctor", "run --fail-on-f, --fail-on-flaky", "tune --plu, --plugin"})
  void bashCompletes(String typed, String expected) {
    String script =
        """
        source "$0"
        COMP_WORDS=(isorun $1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        COMP_LINE="isorun $1"; COMP_POINT=${#COMP_LINE}
        $(complete -p isorun | sed 's/.*-F \\([^ ]*\\).*/\\1/')
        echo "${COMPREPLY[*]}"
        """;
    String file = home.resolve("share/bash-completion/completions/isorun").toString();
    assertThat(run(directory, "bash", "-c", script, file, typed).out()).isEqualTo(expected + "\n");
  }

  @Test
  void theManPageHasEveryCommandAndOption() {
    String groff = Natives.program("groff", "groff-base").toString();
    Ran ran =
        run(
            home,
            groff,
            "-man",
            "-ww",
            "-Tascii",
            "-P-cbou",
            "-rLL=2000n",
            "share/man/man1/isorun.1");
    assertThat(ran.err()).isEmpty();
    for (CommandLine command : Main.parser("", Invoker.ofProcess()).getSubcommands().values()) {
      assertThat(ran.out()).contains("isorun " + command.getCommandName() + " [OPTIONS]");
      command.getCommandSpec().options().stream()
          .filter(option -> !option.hidden())
          .forEach(option -> assertThat(ran.out()).contains(option.longestName()));
    }
    assertThat(ran.out())
        .containsPattern("--timeout TIME\\s+Per test")
        .containsPattern("130\\s+interrupted");
    assertThat(home.resolve("share/doc/isorun/docs/ci.md")).isNotEmptyFile();
  }

  @ParameterizedTest
  @CsvSource({
    "runner-core/api, api, dev/isorun/api/Forked",
    "tuning, tuning, dev/isorun/tuning/Tuner",
    "native-bindings, native-bindings, dev/isorun/transport/NetTransport"
  })
  void aLibraryHasSourcesAndJavadocOfItsApi(String module, String name, String type)
      throws IOException {
    String stem = Isorun.ROOT + "/" + module + "/target/isorun-" + name + "-" + VERSION;
    assertThat(entries(stem + "-sources.jar")).contains(type + ".java");
    assertThat(entries(stem + "-javadoc.jar"))
        .contains(type + ".html")
        .noneMatch(entry -> entry.contains("internal"));
  }

  private static List<String> entries(String jar) throws IOException {
    try (ZipFile file = new ZipFile(jar)) {
      return file.stream().map(ZipEntry::getName).toList();
    }
  }

  private static Ran run(Path where, String... command) {
    return Isorun.in(where).startCommand(List.of(command)).await().exitedWith(0);
  }
}
