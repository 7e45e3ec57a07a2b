package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Ways in which a command could pass, or wait, when it should not. */
class VerdictsIT {
  @TempDir Path directory;

  private Ran isorun(String... args) {
    return Isorun.in(directory).run(args);
  }

  private void programs(String... namesAndCommands) throws IOException {
    StringBuilder config = new StringBuilder();
    for (int i = 0; i < namesAndCommands.length; i += 2) {
      config.append(
          "[[program]]\nname = '%s'\ncommand = '%s'\n"
              .formatted(namesAndCommands[i], namesAndCommands[i + 1]));
    }
    Files.writeString(directory.resolve("isorun.toml"), config);
  }

  @Test
  void rerunPassesOnlyWhenEveryRecordedFailureHasRunAgain() throws IOException {
    programs("plain", "false", "smoke (fast)", "false");
    isorun("run").exitedWith(1);
    isorun("repro", "smoke (fast)").exitedWith(1);

    programs("plain", "true", "renamed", "true");
    Ran renamed = isorun("rerun").exitedWith(1);
    assertThat(renamed.verdicts()).containsExactly("plain passed", "smoke (fast) notRun");
    assertThat(renamed.err()).contains("smoke (fast) was not run again");

    programs("smoke (fast)", "false");
    isorun("rerun").exitedWith(1);
    programs("smoke (fast)", "sh -c \"exit 77\"");
    assertThat(isorun("rerun").exitedWith(1).verdicts()).containsExactly("smoke (fast) notRun");

    programs("plain", "true", "smoke (fast)", "true");
    assertThat(isorun("rerun").exitedWith(0).verdicts()).containsExactly("smoke (fast) passed");
  }

  @Test
  void rerunFindsAShardsFailuresWhereTheConfigFileKeepsThem() throws IOException {
    programs("one", "false", "two", "false");
    Path config = directory.resolve("isorun.toml");
    Files.writeString(config, "state-dir = 'out'\nshard = '2/2'\n" + Files.readString(config));
    isorun("run").exitedWith(1);

    assertThat(isorun("rerun").exitedWith(1).out()).contains("FAIL two");
  }

  @Test
  void theTimeLimitEndsABuildToo() throws IOException {
    Files.writeString(directory.resolve("pom.xml"), "<project/>");
    Files.writeString(directory.resolve("mvnw"), "#!/bin/sh\nsleep 200\ntouch finished\n")
        .toFile()
        .setExecutable(true);

    Ran ran = isorun("run", "--max-time", "1s", "--json", "r.json").exitedWith(1);

    assertThat(ran.err()).contains("--max-time ended the run before any test started");
    assertThat(Ran.json(directory.resolve("r.json")).at("/run/complete").asBoolean(true)).isFalse();
    assertThat(directory.resolve("finished")).doesNotExist();
  }

  @Test
  void listSaysWhichReportItCannotWrite() throws IOException {
    programs("plain", "true");

    assertThat(isorun("list", "--html", "x.html").exitedWith(0).err()).contains("ignores --html");
  }

  @Test
  void aTestThatLacksAGpuIsSkippedAfterAnotherToo() throws IOException {
    Files.writeString(directory.resolve("isorun.toml"), "gpus = '0'\n[[override]]\ngpus = 2\n");

    Ran ran =
        Isorun.in(directory).on("kinds", "repro", "StepsTest#step2", "--after", "StepsTest#step1");

    assertThat(ran.exitedWith(0).out())
        .contains("SKIP com.example.StepsTest#step2", "needs 2 GPUs, and has 1");
  }

  @Test
  void aMainProgramGetsAPlainJvmIfTheTunedOneIsRefusedAndNoSecretOnItsCommandLine()
      throws IOException {
    Files.writeString(
        directory.resolve("picky.sh"),
        """
        echo "$@" >> commands
        case "$*" in *-XX:Tier*|*DumpLoadedClassList*) exit 1 ;; esac
        exec "$@"
        """);
    Files.createDirectory(directory.resolve("src"));
    Files.writeString(
        directory.resolve("src/Smoke.java"),
        "public class Smoke { public static void main(String[] a) { System.exit(System.getProperty(\"api.token\").length() - 9); } }");
    Fixtures.compile(directory.resolve("src"), directory.resolve("classes"), ".");
    Files.writeString(
        directory.resolve("isorun.toml"),
        """
        wrapper = "sh picky.sh"
        jvm-arg = '-Dapi.token=hun "ter2'
        [[program]]
        name = "smoke"
        main = "Smoke"
        """);

    assertThat(isorun("run", "-cp", "classes").exitedWith(0).verdicts())
        .containsExactly("smoke passed");
    assertThat(Files.readAllLines(directory.resolve("commands")))
        .hasSize(2)
        .noneMatch(line -> line.contains("ter2"));
  }

  @Test
  void logsAreClosedToOtherUsers() throws IOException {
    programs("prints", "env");

    Path log =
        directory.resolve(isorun("run").exitedWith(0).results().at("/forks/0/files/0").asText());

    assertThat(
            PosixFilePermissions.toString(
                Files.getPosixFilePermissions(log.getParent().getParent())))
        .isEqualTo("rwx------");
  }
}
