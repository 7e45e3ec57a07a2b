package dev.isorun.internal.probe;

import dev.isorun.internal.worker.protocol.Message;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.maven.artifact.DependencyResolutionRequiredException;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.model.Resource;
import org.apache.maven.plugin.MojoExecution;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.jspecify.annotations.Nullable;

/**
 * Reports what a step of the build has to do with the text of Java sources, which decides whether
 * {@code isorun watch} may compile an edit itself.
 *
 * <ul>
 *   <li>{@code laterCheck}: it may reject an edit, but changes nothing that tests load
 *   <li>{@code copied}: a directory, and where its files go; {@code copiedTo}: any such destination
 *   <li>{@code otherStep}: it is unknown, and may rewrite classes or make something of them
 * </ul>
 */
final class StepReader {
  /** The steps on which the text of a Java source has no effect. */
  private static final Pattern BLIND =
      Pattern.compile(
          "maven-(toolchains|enforcer|remote-resources)-plugin:.*|jacoco-maven-plugin:prepare-agent"
              + "|(build-helper|buildnumber|flatten|properties|antlr4|protobuf)-maven-plugin:.*"
              + "|maven-dependency-plugin:properties|maven-artifact-plugin:check-buildplan"
              + "|git-commit-id(-maven)?-plugin:revision|spring-boot-maven-plugin:build-info");

  private static final Pattern CHECKS =
      Pattern.compile(
          "(maven-(checkstyle|pmd)-plugin|apache-rat-plugin|forbiddenapis"
              + "|(spotless|spotbugs|animal-sniffer|license|fmt|formatter|spring-javaformat)-maven-plugin)"
              + ":(check|testCheck|cpd-check|validate)");

  private final MojoExecutionEvent event;
  private final Reflected mojo;
  private final Message facts = new Message("facts");

  private StepReader(MojoExecutionEvent event) {
    this.event = event;
    this.mojo = new Reflected(event.getMojo());
  }

  /** Call for each step but the tests, once it has run. */
  static void report(MojoExecutionEvent event) {
    MojoExecution step = event.getExecution();
    String name = step.getArtifactId() + ":" + step.getGoal();
    Message facts = null;
    try {
      facts = new StepReader(event).read(name);
    } catch (ReflectiveOperationException | DependencyResolutionRequiredException e) {
      // The build then compiles every edit itself.
    }
    FactsFile.append(
        event.getSession(), facts != null ? facts : new Message("facts").with("otherStep", name));
  }

  /** Null if the step is unknown. */
  private @Nullable Message read(String name)
      throws ReflectiveOperationException, DependencyResolutionRequiredException {
    if (name.startsWith("maven-compiler-plugin:")) {
      return event.getExecution().getVersion().startsWith("3.")
          ? new CompilerReader(event).read(event.getProject())
          : null;
    }
    if (BLIND.matcher(name).matches() || Boolean.TRUE.equals(mojo.get("skip"))) {
      return facts;
    }
    if (name.startsWith("maven-resources-plugin:")) {
      return readResources();
    }
    if (name.equals("maven-antrun-plugin:run")) {
      Xpp3Dom script = event.getExecution().getConfiguration().getChild("target");
      return script != null && copiesOnlyNamedFiles(script) ? facts : null;
    }
    return CHECKS.matcher(name).matches()
            || (name.equals("maven-bundle-plugin:manifest") && isManifestApart())
        ? facts.with("laterCheck", name)
        : null;
  }

  private Message readResources() throws ReflectiveOperationException {
    Path output = inModule(mojo.call("getOutputDirectory").target().toString());
    Object resources = mojo.call("getResources").target();
    for (Object one : resources instanceof List ? (List<?>) resources : Collections.emptyList()) {
      Resource resource = (Resource) one;
      Path to =
          resource.getTargetPath() == null ? output : output.resolve(resource.getTargetPath());
      facts.withPair("copied", inModule(resource.getDirectory()), to.normalize());
      facts.with("copiedTo", to);
    }
    return facts;
  }

  /** Whether an Ant script does no more than copy files that it names, and that are not code. */
  private boolean copiesOnlyNamedFiles(Xpp3Dom task) {
    for (String attribute : task.getAttributeNames()) {
      String value = task.getAttribute(attribute);
      if (!attribute.matches("name|dir|todir|message")
          || value.matches(".*([*?]|\\$\\{).*|.*(\\.java|\\.class|/)")) {
        return false;
      }
      facts.with("copiedTo", attribute.equals("todir") ? inModule(value) : null);
    }
    return task.getName().matches("target|echo|mkdir|copy|include|fileset")
        && (task.getChildCount() > 0 || !task.getName().equals("fileset"))
        && Arrays.stream(task.getChildren()).allMatch(this::copiesOnlyNamedFiles);
  }

  /** Whether the bundle plugin, which reads the classes, writes nothing among them. */
  private boolean isManifestApart() throws IllegalAccessException {
    Object place = mojo.get("manifestLocation");
    return place != null
        && !Boolean.TRUE.equals(mojo.get("exportScr"))
        && !inModule(place.toString())
            .startsWith(event.getProject().getBuild().getOutputDirectory());
  }

  private Path inModule(String path) {
    return event.getProject().getBasedir().toPath().resolve(path).normalize();
  }
}
