package dev.isorun.internal.runner.project.tool;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isorun.internal.fork.base.SetupException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WrappersTest {
  private static final List<String> LAUNCHER = List.of("sh", "/p/wrapper");

  @ParameterizedTest
  @CsvSource({
    "GRADLE, java.io.IOException: 403, org.gradle.wrapper.Download.download, could not download",
    "GRADLE, Error: Could not find or load main class org.gradle.wrapper.GradleWrapperMain, a.B, lacks",
    "GRADLE, Error: Unable to access jarfile /p/gradle/wrapper/gradle-wrapper.jar, a.B, lacks",
    "GRADLE, Wrapper properties file '/p/gradle-wrapper.properties' does not exist., a.B, lacks",
    "MAVEN, wget: Failed to fetch maven.zip, a.B, could not download",
    "MAVEN, java.io.IOException: 403, org.apache.maven.wrapper.Installer.createDist, could not download",
    "MAVEN, cannot open /p/.mvn/wrapper/maven-wrapper.properties: No such file, a.B, lacks"
  })
  void aWrappersOwnFailureHasItsCauseAndFixAndNoTrace(
      Wrappers wrapper, String cause, String frame, String problem) {
    assertThatThrownBy(() -> wrapper.check(LAUNCHER, cause + "\n\tat " + frame + "(A.java:1)\n"))
        .isInstanceOf(SetupException.class)
        .hasMessageStartingWith("/p/wrapper " + problem)
        .hasMessageContainingAll(cause, "-wrapper.properties", "on the PATH")
        .hasMessageNotContaining("A.java");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Unknown command-line option '--x'.",
        "[INFO] Scanning for projects...\ncurl: Failed to fetch a.zip",
        "\tat org.gradle.wrapper.Install.createDist\nFAILURE: Build failed with an exception."
      })
  void theToolsFailureIsLeftToTheCaller(String output) {
    for (Wrappers wrapper : Wrappers.values()) {
      assertThatCode(() -> wrapper.check(LAUNCHER, output)).doesNotThrowAnyException();
    }
  }
}
