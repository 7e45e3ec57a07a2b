package dev.isorun.internal.probe;

import dev.isorun.internal.worker.protocol.Message;
import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.jspecify.annotations.Nullable;

/**
 * Failsafe's {@code integration-test} goal only writes a summary. The verdict is left to each
 * {@code verify} goal that reads that file, in whichever module; with none, nothing fails the
 * build.
 */
final class VerifyGoals {
  private static final String PHASES = ".*(test|package|verify|install|deploy)";

  private VerifyGoals() {}

  /** Adds how the execution that writes this summary is judged. */
  static void report(MavenSession session, @Nullable File summary, Message facts) {
    if (session.getGoals().stream().anyMatch(goal -> goal.contains(":verify"))) {
      // Only a build with the extension has such a goal, which then judges for itself.
      return;
    }
    List<Goal> judges = allIn(session);
    judges.removeIf(goal -> goal.isSkipped() || (summary != null && !goal.reads(summary)));
    facts.with("unjudged", judges.isEmpty() ? true : null);
    facts.with(
        "testFailureIgnore",
        judges.stream()
            .allMatch(
                goal ->
                    "true"
                        .equals(goal.parameter("testFailureIgnore", "maven.test.failure.ignore"))));
    judges.stream()
        .map(
            goal -> String.valueOf(goal.parameter("failOnFlakeCount", "failsafe.failOnFlakeCount")))
        .filter(count -> count.matches("[1-9]\\d*"))
        .min(Comparator.comparing(Long::valueOf))
        .ifPresent(count -> facts.with("failOnFlakeCount", count));
  }

  private static List<Goal> allIn(MavenSession session) {
    List<Goal> goals = new ArrayList<>();
    for (MavenProject project : session.getAllProjects()) {
      Plugin plugin = project.getPlugin("org.apache.maven.plugins:maven-failsafe-plugin");
      for (PluginExecution each :
          plugin == null ? new ArrayList<PluginExecution>() : plugin.getExecutions()) {
        // A POM turns an inherited execution off by naming a phase that does not exist.
        if (each.getGoals().contains("verify")
            && (each.getPhase() == null || each.getPhase().matches(PHASES))) {
          goals.add(new Goal(session, project, each.getConfiguration()));
        }
      }
    }
    return goals;
  }

  /** One {@code verify} goal, as its POM configures it. */
  private static final class Goal {
    private final MavenProject project;
    private final Xpp3Dom configuration;
    private final Properties properties;

    Goal(MavenSession session, MavenProject project, @Nullable Object written) {
      this.project = project;
      this.configuration = written == null ? new Xpp3Dom("configuration") : (Xpp3Dom) written;
      this.properties = ModuleProperties.all(session, project);
    }

    @Nullable String parameter(String name, String property) {
      Xpp3Dom written = configuration.getChild(name);
      String value = written == null ? properties.getProperty(property) : written.getValue();
      return value == null ? null : value.trim();
    }

    /** By its own configuration: a property would have skipped the tests too. */
    boolean isSkipped() {
      return Stream.of("skip", "skipITs", "skipTests", "skipExec")
          .anyMatch(name -> "true".equals(parameter(name, "")));
    }

    /** In doubt it does, as where a path holds a property that a plugin sets later. */
    boolean reads(File summary) {
      String own = parameter("summaryFile", "");
      String usual = project.getBuild().getDirectory() + "/failsafe-reports/failsafe-summary.xml";
      Xpp3Dom more = configuration.getChild("summaryFiles");
      return Stream.concat(
              Stream.of(own == null ? usual : own),
              more == null
                  ? Stream.empty()
                  : Stream.concat(Stream.of(more), Arrays.stream(more.getChildren()))
                      .map(file -> String.valueOf(file.getValue())))
          .anyMatch(
              path ->
                  path.matches("(?s).*(\\$\\{|,).*")
                      || project
                          .getBasedir()
                          .toPath()
                          .resolve(path.trim())
                          .normalize()
                          .equals(summary.toPath().normalize()));
    }
  }
}
