package dev.isorun.internal.probe;

import dev.isorun.internal.worker.protocol.Message;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** Reports the test executions of a module that come after the {@code test} phase. */
final class LaterTests {
  private static final List<String> FAILSAFE_INCLUDES =
      Arrays.asList("**/IT*.java", "**/*IT.java", "**/*ITCase.java");

  private LaterTests() {}

  /** Read from the POM, because configuring those mojos would need their plugins downloaded. */
  static void report(MavenProject project, Message facts) {
    for (Plugin plugin : project.getBuildPlugins()) {
      for (PluginExecution execution : plugin.getExecutions()) {
        if (isLater(plugin, execution)) {
          String tests = project.getBuild().getTestOutputDirectory();
          facts.withPair("laterTests", tests, plugin.getArtifactId());
          for (String pattern : includes(plugin, execution)) {
            facts.withPair("laterInclude", tests, pattern);
          }
        }
      }
    }
  }

  static boolean isLater(Plugin plugin, PluginExecution execution) {
    String phase = execution.getPhase();
    if (phase == null) {
      phase = plugin.getArtifactId().contains("failsafe") ? "integration-test" : "test";
    }
    return phase.matches(".*package|.*integration-test|verify")
        && execution.getGoals().stream()
            .anyMatch(goal -> SurefireMojo.runsTests(plugin.getArtifactId(), goal));
  }

  private static List<String> includes(Plugin plugin, PluginExecution execution) {
    Xpp3Dom configuration = (Xpp3Dom) execution.getConfiguration();
    Xpp3Dom includes = configuration == null ? null : configuration.getChild("includes");
    if (includes == null) {
      return plugin.getArtifactId().contains("failsafe")
          ? FAILSAFE_INCLUDES
          : Collections.emptyList();
    }
    return Arrays.stream(includes.getChildren())
        .map(Xpp3Dom::getValue)
        .filter(Objects::nonNull)
        .collect(Collectors.toList());
  }
}
