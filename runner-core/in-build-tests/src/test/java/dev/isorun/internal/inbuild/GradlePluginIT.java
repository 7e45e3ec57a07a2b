package dev.isorun.internal.inbuild;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code gradle check} with the plugin, under the configuration cache. */
class GradlePluginIT {
  @TempDir Path temp;

  @Test
  void gradleReportsWhatIsorunRanAndKeepsItsOwnFeatures() throws Exception {
    assumeTrue(
        Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
            .anyMatch(directory -> new File(directory, "gradle").canExecute()),
        "gradle is not on the PATH: micromamba create -p DIR -c conda-forge gradle");
    Build build = Build.copy("gradle-plugin", temp);
    Files.copy(Path.of(Build.jar("isorun-gradle-plugin")), build.file("isorun-gradle-plugin.jar"));
    String[] check = {"gradle", "--no-daemon", "--configuration-cache", "check"};

    assertThat(build.run(1, Map.of("BREAK", "1"), check))
        .contains(
            "CounterTest > isConfigured() FAILED",
            "3 tests completed, 1 failed",
            "> Task :jacocoTestReport");
    assertThat(build.file("build/test-results/test/TEST-example.CounterTest.xml"))
        .content()
        .contains(
            "name=\"first()\"",
            "org.opentest4j.AssertionFailedError",
            "at example.CounterTest.isConfigured");
    assertThat(build.file(".isorun/results.json")).content().contains("--task=:test");

    assertThat(build.run(0, Map.of(), check)).contains("Reusing configuration cache");
    assertThat(build.file("build/reports/jacoco/test/jacocoTestReport.csv"))
        .content()
        .containsPattern("Counter,0,\\d+");
  }
}
