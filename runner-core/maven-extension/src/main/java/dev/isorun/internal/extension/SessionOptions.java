package dev.isorun.internal.extension;

import dev.isorun.internal.probe.ModuleProperties;
import dev.isorun.internal.worker.protocol.Message;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.maven.execution.MavenExecutionRequest;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.project.MavenProject;

/** Turns Maven's command line into options of isorun. */
final class SessionOptions {
  private static final String PREFIX = "isorun.";

  private SessionOptions() {}

  /** Whether {@code -Disorun.skip}, or that property of the module, turns the extension off. */
  static boolean isOff(MavenSession session, MavenProject project) {
    return !ModuleProperties.all(session, project)
        .getProperty(PREFIX + "skip", "false")
        .equalsIgnoreCase("false");
  }

  /** The directory that isorun takes for the project: that of the POM which Maven was given. */
  static File root(MavenSession session) {
    return new File(session.getExecutionRootDirectory());
  }

  /**
   * Adds the user's {@code -Disorun.*}, and the arguments with which {@code rerun} and {@code
   * repro} can have Maven set the same tests up again.
   */
  static void add(MojoExecutionEvent event, Message facts) {
    MavenExecutionRequest request = event.getSession().getRequest();
    addConfigFile(event.getSession(), facts);
    Properties properties = request.getUserProperties();
    for (String name : new TreeSet<>(properties.stringPropertyNames())) {
      String value = properties.getProperty(name);
      if (!name.startsWith(PREFIX)) {
        if (isOnCommandLine(event.getSession(), name)) {
          facts.withPair("option", "build-arg", "-D" + name + "=" + value);
        }
      } else if (!name.equals(PREFIX + "skip")) {
        facts.withPair("option", name.substring(PREFIX.length()), value);
      }
    }
    request.getActiveProfiles().stream()
        .filter(profile -> !event.getSession().getSettings().getActiveProfiles().contains(profile))
        .forEach(profile -> facts.withPair("option", "profiles", profile));
    request.getInactiveProfiles().forEach(id -> facts.withPair("option", "profiles", "!" + id));
    File settings = request.getUserSettingsFile();
    if (settings != null && !settings.toPath().endsWith(".m2/settings.xml")) {
      facts.withPair("option", "build-arg", "--settings=" + settings);
    }
    File pom = request.getPom();
    if (pom != null && !pom.getName().equals("pom.xml")) {
      facts.withPair("option", "build-arg", "--file=" + pom.getName());
    }
    if (request.isOffline()) {
      facts.withPair("option", "build-arg", "--offline");
    }
    addChoiceOfProjects(request, facts);
    if (followsTestPhase(event.getExecution()) || usesPackagedModule(event)) {
      facts.withPair("option", "integration", true);
    }
  }

  /** The whole project's file also holds for a Maven that is started in one of its modules. */
  static void addConfigFile(MavenSession session, Message facts) {
    File config = new File(session.getRequest().getMultiModuleProjectDirectory(), "isorun.toml");
    if (config.isFile() && !new File(root(session), config.getName()).exists()) {
      facts.withPair("option", "config-file", config);
    }
  }

  /** A module that is left out comes from the repository, and so may differ from its sources. */
  private static void addChoiceOfProjects(MavenExecutionRequest request, Message facts) {
    List<String> projects = new ArrayList<>(request.getSelectedProjects());
    request.getExcludedProjects().forEach(project -> projects.add("!" + project));
    if (!projects.isEmpty()) {
      facts.withPair("option", "build-arg", "--projects=" + String.join(",", projects));
    }
    String also = String.valueOf(request.getMakeBehavior());
    if (also.matches("make-(upstream|both)")) {
      facts.withPair("option", "build-arg", "--also-make");
    }
    if (also.matches("make-(downstream|both)")) {
      facts.withPair("option", "build-arg", "--also-make-dependents");
    }
    if (request.getResumeFrom() != null) {
      facts.withPair("option", "build-arg", "--resume-from=" + request.getResumeFrom());
    }
  }

  private static boolean followsTestPhase(MojoExecution execution) {
    String phase = execution.getLifecyclePhase();
    return phase == null ? execution.getArtifactId().contains("failsafe") : !phase.equals("test");
  }

  /** Under {@code mvn test} the tests would get that module's classes, and not its jar. */
  private static boolean usesPackagedModule(MojoExecutionEvent event) {
    Set<String> modules =
        event.getSession().getProjects().stream()
            .map(
                module ->
                    module.getGroupId() + ":" + module.getArtifactId() + ":" + module.getVersion())
            .collect(Collectors.toSet());
    return event.getProject().getArtifacts().stream()
        .filter(artifact -> artifact.getFile() != null && artifact.getFile().isFile())
        .filter(artifact -> !artifact.getType().equals("pom"))
        .anyMatch(
            artifact ->
                modules.contains(
                    artifact.getGroupId()
                        + ":"
                        + artifact.getArtifactId()
                        + ":"
                        + artifact.getBaseVersion()));
  }

  /** Maven 4 and some extensions add user properties of their own, which must not be repeated. */
  private static boolean isOnCommandLine(MavenSession session, String property) {
    String commandLine = session.getSystemProperties().getProperty("sun.java.command", property);
    return Pattern.compile("(^|-D ?|--define[ =])" + Pattern.quote(property) + "(=| |$)")
        .matcher(commandLine)
        .find();
  }
}
