package dev.isorun.internal.cli;

import static dev.isorun.api.ConfigResult.Status.CRASHED;
import static dev.isorun.api.ConfigResult.Status.FAILED;
import static dev.isorun.api.ConfigResult.Status.NOT_RUN;
import static dev.isorun.api.ConfigResult.Status.PASSED;
import static dev.isorun.api.ConfigResult.Status.SKIPPED;
import static dev.isorun.api.ConfigResult.Status.TIMED_OUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.isorun.api.ConfigResult;
import dev.isorun.api.IsolatedTestRunner;
import dev.isorun.api.RunResults;
import dev.isorun.api.TestConfig;
import dev.isorun.internal.fork.jvm.Jdk;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@link IsolatedTestRunner}, from the jar that users get. */
class IsolatedRunnerIT {
  private static void printVariables(String... names) {
    for (String name : names) {
      System.out.println(name + "=" + System.getenv(name));
    }
  }

  @Test
  void eachConfigHasItsOwnJvmAndResult() {
    String captured = "from the parent";
    RunResults results =
        new IsolatedTestRunner()
            .register(
                TestConfig.of("env", () -> printVariables("A", "B", "HOME", "PATH"))
                    .withEnvironment(Map.of("A", "a=b \"c\"", "B", ""))
                    .withVariable("PATH", "set")
                    .withoutVariables("HOME", "PATH"))
            .register(
                TestConfig.of(
                        "clean",
                        () -> {
                          printVariables("PATH");
                          System.err.print(captured + System.getProperty("x"));
                        })
                    .withCleanEnvironment()
                    .withJvmArgs("-Dx=, too"))
            .register(
                "throws",
                () -> {
                  throw new IOException("no disk");
                })
            .register(TestConfig.of("no JVM", () -> {}).withJvmArgs("-XX:+Nonsense"))
            .register("exits", () -> System.exit(0))
            .register(
                TestConfig.of("hangs", () -> Thread.sleep(600_000))
                    .withTimeout(Duration.ofSeconds(1)))
            .run();

    assertThat(results.all())
        .extracting(ConfigResult::status)
        .containsExactly(PASSED, PASSED, FAILED, FAILED, CRASHED, TIMED_OUT);
    assertThat(results.all())
        .extracting(ConfigResult::pid)
        .doesNotHaveDuplicates()
        .doesNotContain(ProcessHandle.current().pid());
    assertThat(results.get("env").stdout()).isEqualTo("A=a=b \"c\"\nB=\nHOME=null\nPATH=set\n");
    assertThat(results.get("clean").stdout()).isEqualTo("PATH=null\n");
    assertThat(results.get("clean").stderr()).endsWith("from the parent, too");
    assertThat(results.get("throws").failure().orElseThrow())
        .isInstanceOf(IOException.class)
        .hasMessage("no disk");
    assertThat(results.get("no JVM").message()).contains("Unrecognized VM option 'Nonsense'");
    assertThat(results.get("exits").exitCode()).contains(0);
    assertThatThrownBy(results::assertPassed)
        .hasMessageStartingWith("6 configs, 2 passed, 2 failed, 1 crashed, 1 timed out")
        .satisfies(error -> assertThat(error.getSuppressed()).hasSize(4));
  }

  @Test
  void aFailureStopsTheRunAndASkipDoesNot() {
    RunResults results =
        new IsolatedTestRunner()
            .register("skips", () -> assumeTrue(false, "no GPU"))
            .register("fails", () -> System.exit(1))
            .register("later", () -> {})
            .stopOnFirstFailure(true)
            .run();

    assertThat(results.all())
        .extracting(ConfigResult::status)
        .containsExactly(SKIPPED, CRASHED, NOT_RUN);
    assertThat(results.get("skips").message()).contains("no GPU");
    assertThat(results.passed()).isFalse();
    assertThat(new IsolatedTestRunner().run().passed()).isTrue();
  }

  @Test
  void mistakesAreRefusedAtOnce() {
    IsolatedTestRunner runner = new IsolatedTestRunner().register("a", () -> {});
    Thread unserializable = new Thread();

    assertThatIllegalArgumentException()
        .isThrownBy(() -> runner.register("a", () -> {}))
        .withMessage("duplicate config name 'a': rename one");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> runner.register("b", () -> unserializable.start()))
        .withMessageContainingAll("'b' cannot be serialized", "java.lang.Thread", "@TestConfigs");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> runner.register(TestConfig.of("c", () -> {}).withTimeout(Duration.ZERO)))
        .withMessageContainingAll("the config 'c'", "not a duration");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> TestConfig.of("d", () -> {}).withVariable("A=B", "1"))
        .withMessageContaining("not the name of a variable");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> TestConfig.of(" ", () -> {}))
        .withMessage("a TestConfig needs a name");
  }

  @Test
  void aMainMethodNeedsOnlyTheApisJar(@TempDir Path directory) throws IOException {
    Files.writeString(
        directory.resolve("Smoke.java"),
        """
        import dev.isorun.api.*;

        public class Smoke {
          public static void main(String[] args) {
            new IsolatedTestRunner()
                .register(TestConfig.of("says", () -> System.out.print(System.getenv("WORD")))
                    .withVariable("WORD", "hello"))
                .register("fails", () -> { throw new AssertionError("wrong"); })
                .verbose(true)
                .run();
          }
        }
        """);
    String api = Fixtures.jars("isorun-api");
    Path classes = Fixtures.compile(directory, directory.resolve("classes"), api);
    String java = Jdk.current().java().toString();

    Ran ran =
        Isorun.in(directory)
            .startCommand(List.of(java, "-cp", classes + File.pathSeparator + api, "Smoke"))
            .await()
            .exitedWith(0);

    assertThat(ran.out())
        .containsPattern("\\[pid \\d+] PASSED says .*\nhello\n\\[pid \\d+] FAILED fails .*wrong\n")
        .contains("2 configs, 1 passed, 1 failed");
    assertThat(ran.err()).doesNotContain("SLF4J");
  }
}
