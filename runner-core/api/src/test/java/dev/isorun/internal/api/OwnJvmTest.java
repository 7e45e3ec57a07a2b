package dev.isorun.internal.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.model.DeclaredSettings;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OwnJvmTest {
  private static final String SUREFIRE =
      "/p/target/surefire/surefirebooter.jar /p/target/surefire 2026-01-02T03-04-05_678-jvmRun3 surefire1tmp surefire_02tmp";

  @ParameterizedTest
  @CsvSource({
    "sun.java.command, " + SUREFIRE + ", 3",
    "org.gradle.test.worker, 7, 7",
    "org.gradle.test.worker, 100, 1",
    "sun.java.command, com.example.Main, 1"
  })
  void theSlotIsTheNumberThatTheBuildGaveThisJvm(String property, String value, String slot) {
    Properties properties = new Properties();
    properties.setProperty(property, value);

    assertThat(OwnJvm.slot(Map.of(), properties)).isEqualTo(slot);
    assertThat(OwnJvm.slot(Map.of("ISORUN_SLOT", "5"), properties)).isEqualTo("5");
  }

  @Test
  void theSurefireThatRunsThisTestStillNamesItsForksThatWay() {
    String command = System.getProperty("sun.java.command");
    assumeTrue(command.contains("surefire"), "not run by Surefire");
    Properties third = new Properties();
    third.setProperty("sun.java.command", command.replaceAll("jvmRun\\d+", "jvmRun3"));

    assertThat(OwnJvm.slot(Map.of(), third)).isEqualTo("3");
  }

  @Test
  void aForkGetsItsTestsSettingsOverThisJvms() {
    DeclaredSettings own =
        DeclaredSettings.parse(
            List.of(
                "env",
                "PORT=80${isorun.slot}",
                "env",
                "K=own",
                "unset",
                "HOME",
                "jvmArg",
                "-Dx=1"));

    Jvm jvm = new OwnJvm(Map.of()).with(own, Map.of("K", "cell"), Map.of());

    assertThat(jvm.environment().variables())
        .containsEntry("PORT", "80" + jvm.environment().get("ISORUN_SLOT"))
        .containsEntry("K", "cell")
        .containsEntry("HOME", null);
    assertThat(jvm.args()).endsWith("-Dx=1");
  }
}
