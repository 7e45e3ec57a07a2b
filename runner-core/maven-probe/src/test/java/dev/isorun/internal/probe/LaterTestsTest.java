package dev.isorun.internal.probe;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LaterTestsTest {
  @ParameterizedTest
  @CsvSource({
    "failsafe, integration-test, , true",
    "failsafe, integration-test, none, false",
    "failsafe, integration-test, test, false",
    "failsafe, verify, , false",
    "surefire, test, , false",
    "surefire, test, integration-test, true",
    "exec, test, verify, false"
  })
  void anExecutionIsLaterIfItRunsTestsAfterTheTestPhase(
      String name, String goal, String phase, boolean later) {
    Plugin plugin = new Plugin();
    plugin.setArtifactId("maven-" + name + "-plugin");
    PluginExecution execution = new PluginExecution();
    execution.addGoal(goal);
    execution.setPhase(phase);
    assertThat(LaterTests.isLater(plugin, execution)).isEqualTo(later);
  }
}
