package dev.isorun.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.isorun.internal.fork.base.NativeText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a fork is started with, and what happens when it cannot be. */
class ForkSettingsIT {
  private static final String PROBE = "SurroundingsCheck#prints[1]";

  @TempDir Path directory;

  private static String printed(Ran ran) {
    return ran.exitedWith(0).test(PROBE).get("stdout").asText();
  }

  @Test
  void argumentsSlotsAndAWrapperArriveAndSecretsStayOut() {
    Ran ran =
        Isorun.in(directory)
            .on(
                "kinds",
                "run",
                "-t",
                PROBE,
                "-j",
                "1",
                "-Dx=a b",
                "--jvm-arg",
                "-Dslot=s${isorun.slot}",
                "--wrapper",
                "env 'WRAPPED=yes indeed'",
                "-e",
                "API_TOKEN=hunter2hunter2");

    assertThat(printed(ran))
        .contains("x=a b\n", "slot=1,s1\n", "env=yes indeed,***\n", "assertions=true");
    assertThat(ran.results().toString()).doesNotContain("hunter2");
    Path temporary =
        Path.of(printed(ran).lines().findFirst().orElseThrow().substring("tmp=".length()));
    assertThat(temporary)
        .isNotEqualTo(Path.of(System.getProperty("java.io.tmpdir")))
        .doesNotExist();
  }

  @Test
  void inheritedJavaOptionsAreReportedAndCanBeUnset() {
    Isorun isorun =
        Isorun.in(directory).env("JAVA_TOOL_OPTIONS", "").env("_JAVA_OPTIONS", "-Xmx64m -Dx=1");

    Ran inherited = isorun.on("kinds", "run", "-t", PROBE);
    assertThat(printed(inherited)).contains("x=1\n");
    assertThat(inherited.results().at("/forks/0/inheritedOptions/_JAVA_OPTIONS").asText())
        .isEqualTo("-Xmx64m -Dx=1");

    assertThat(printed(isorun.on("kinds", "run", "-t", PROBE, "--unset-env", "_JAVA_OPTIONS")))
        .contains("x=null\n");
  }

  @Test
  void aLongClassPathWithOddNamesWorksOrIsRefusedClearly() throws IOException {
    assumeTrue(NativeText.CHARSET.equals(UTF_8), "this takes a UTF-8 locale");
    Path odd = directory.resolve("é #1 \"x\" \\n %p");
    Fixtures.copyTree(Fixtures.classes("kinds"), odd.resolve("classes"));
    List<String> entries =
        new ArrayList<>(List.of(odd.resolve("classes").toString(), Fixtures.jupiter()));
    for (int i = 0; i < 2000; i++) {
      Path jar = odd.resolve("library-" + i + ".jar");
      new JarOutputStream(Files.newOutputStream(jar), new Manifest()).close();
      entries.add(jar.toString());
    }
    Files.write(directory.resolve("cp.txt"), entries);
    String[] args = {"run", "--class-path", "@" + directory.resolve("cp.txt"), "-t", PROBE};

    assertThat(printed(Isorun.in(odd).run(args))).contains("assertions=true");
    assertThat(Isorun.in(directory).env("LC_ALL", "C").run(args).exitedWith(2).err())
        .contains("LC_ALL=C.UTF-8");
  }

  @Test
  void aJvmThatCannotStartIsOneError() {
    Ran ran = Isorun.in(directory).on("kinds", "run", "--jvm-arg", "-XX:+NoSuchOption");

    assertThat(ran.exitedWith(3).err())
        .containsOnlyOnce("could not start")
        .contains("NoSuchOption");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--timeout=soon | 2 | is not a duration",
        "--jobs=0 | 2 | --jobs must be from 1",
        "--tag=a& | 2 | tag expression",
        "--java=/nowhere | 2 | is not a JDK",
        "--shard=3/2 | 2 | is not a shard",
        "--html=/dev/null/a/b.html | 2 | /dev/null is not a directory",
        "--isolaton=class | 2 | --isolation",
        "--wrapper=no-such-wrapper | 3 | no-such-wrapper: it is not on the PATH"
      })
  void badOptionsNameTheCause(String option, int exitCode, String message) {
    Ran ran = Isorun.in(directory).on("kinds", "run", "-t", "StepsTest", option);

    assertThat(ran.exitedWith(exitCode).err()).contains(message).doesNotContain("\tat ");
  }
}
