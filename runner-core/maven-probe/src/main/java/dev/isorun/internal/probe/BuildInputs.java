package dev.isorun.internal.probe;

import dev.isorun.internal.worker.protocol.Message;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.execution.MavenExecutionRequest;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.model.ActivationFile;
import org.apache.maven.model.Build;
import org.apache.maven.model.Dependency;
import org.apache.maven.model.DependencyManagement;
import org.apache.maven.model.Profile;
import org.apache.maven.model.Resource;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.project.MavenProject;
import org.jspecify.annotations.Nullable;

/** The files that decide what a module's build gives, for the runner to watch. */
final class BuildInputs {
  private final MavenSession session;
  private final MavenProject project;
  private final Message facts = new Message("facts");

  private BuildInputs(MavenSession session, MavenProject project) {
    this.session = session;
    this.project = project;
  }

  static void report(MavenSession session, MavenProject project) {
    BuildInputs inputs = new BuildInputs(session, project);
    inputs.addSettings();
    inputs.addSources();
    FactsFile.append(session, inputs.facts);
  }

  /** What a plugin that is about to run may read, wherever that lies. */
  static void addPluginInputs(MojoExecutionEvent event, Message facts) {
    MojoExecution execution = event.getExecution();
    for (Artifact jar : execution.getMojoDescriptor().getPluginDescriptor().getArtifacts()) {
      facts.with("library", jar.isSnapshot() ? jar.getFile() : null);
    }
    if (execution.getConfiguration() != null) {
      BuildInputs inputs = new BuildInputs(event.getSession(), event.getProject());
      Path module = event.getProject().getBasedir().toPath();
      facts.withAll(
          "source", ConfiguredPaths.in(execution.getConfiguration(), module, inputs::expand));
    }
  }

  private void addSettings() {
    MavenExecutionRequest request = session.getRequest();
    facts.with("setting", request.getUserSettingsFile());
    facts.with("setting", request.getGlobalSettingsFile());
    facts.with("setting", request.getUserToolchainsFile());
    facts.with("setting", request.getGlobalToolchainsFile());
    facts.with("setting", new File(request.getMultiModuleProjectDirectory(), ".mvn"));
    for (MavenProject pom = project; pom != null; pom = pom.getParent()) {
      // A reactor's own POMs were reported before a plugin could swap in a generated one.
      if (pom.getFile() == null) {
        facts.with(
            "library", inRepository(pom.getGroupId(), pom.getArtifactId(), pom.getVersion()));
      } else if (!session.getProjects().contains(pom)) {
        facts.with("setting", pom.getFile());
      }
      addImports(pom.getOriginalModel().getDependencyManagement());
      for (Profile profile : pom.getOriginalModel().getProfiles()) {
        ActivationFile trigger =
            profile.getActivation() == null ? null : profile.getActivation().getFile();
        if (trigger != null) {
          facts.with("present", inProject(trigger.getExists()));
          facts.with("present", inProject(trigger.getMissing()));
        }
      }
    }
  }

  private void addImports(@Nullable DependencyManagement management) {
    if (management != null) {
      for (Dependency bom : management.getDependencies()) {
        if ("import".equals(bom.getScope())) {
          facts.with(
              "library", inRepository(bom.getGroupId(), bom.getArtifactId(), bom.getVersion()));
        }
      }
    }
  }

  private void addSources() {
    Build build = project.getBuild();
    // A plugin may have replaced the POM by one that it wrote.
    facts.with("output", project.getFile());
    facts.with("output", build.getOutputDirectory());
    facts.with("output", build.getTestOutputDirectory());
    // Grammars, schemas and other languages live here too, and no model names them.
    facts.with("source", inProject("src"));
    facts.with("source", inProject("lombok.config"));
    facts.withAll("source", project.getCompileSourceRoots());
    facts.withAll("source", project.getTestCompileSourceRoots());
    for (String filter : build.getFilters()) {
      facts.with("setting", inProject(filter));
    }
    List<Resource> resources = new ArrayList<>(build.getResources());
    resources.addAll(build.getTestResources());
    resources.forEach(this::addResource);
    for (Artifact artifact : project.getArtifacts()) {
      File file = artifact.getFile();
      facts.with("library", file != null && file.isFile() ? file : null);
    }
  }

  private void addResource(Resource resource) {

    File directory = inProject(resource.getDirectory());
    List<String> includes = resource.getIncludes();
    if (includes.isEmpty() || String.join("", includes).matches(".*[*?\\[].*")) {
      facts.with("source", directory);
    } else {
      // Often a licence from the project's root, where much else changes.
      includes.forEach(name -> facts.with("source", new File(directory, name)));
    }
  }

  private @Nullable File inProject(@Nullable String path) {
    return path == null ? null : project.getBasedir().toPath().resolve(expand(path)).toFile();
  }

  private File inRepository(String group, String artifact, String version) {
    return new File(
        session.getLocalRepository().getBasedir(),
        String.format(
            "%1$s/%2$s/%3$s/%2$s-%3$s.pom",
            expand(group).replace('.', '/'), expand(artifact), expand(version)));
  }

  private String expand(String text) {
    String result =
        text.replace("${basedir}", project.getBasedir().getPath())
            .replace("${project.basedir}", project.getBasedir().getPath())
            .replace("${project.version}", project.getVersion());
    for (Properties known :
        Arrays.asList(
            session.getUserProperties(), project.getProperties(), session.getSystemProperties())) {
      for (String name :
          result.contains("${") ? known.stringPropertyNames() : Collections.<String>emptySet()) {
        result = result.replace("${" + name + "}", known.getProperty(name));
      }
    }
    return result;
  }
}
