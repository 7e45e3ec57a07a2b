package dev.isorun.internal.gradle.probe;

import dev.isorun.internal.worker.protocol.Message;
import java.io.File;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.gradle.api.Project;
import org.gradle.api.Task;
import org.gradle.api.internal.GradleInternal;
import org.gradle.api.invocation.Gradle;
import org.gradle.api.tasks.SourceSetContainer;
import org.gradle.configuration.ApplyScriptPluginBuildOperationType;
import org.gradle.internal.operations.BuildOperationDescriptor;
import org.gradle.internal.operations.BuildOperationListener;
import org.gradle.internal.operations.BuildOperationListenerManager;
import org.gradle.internal.operations.OperationFinishEvent;
import org.gradle.internal.operations.OperationIdentifier;
import org.gradle.internal.operations.OperationProgressEvent;
import org.gradle.internal.operations.OperationStartEvent;
import org.jspecify.annotations.Nullable;

/** Names the files that a build reads, by which the runner knows when to ask Gradle again. */
final class BuildInputs {
  private BuildInputs() {}

  static void read(Gradle build, Message facts) {
    Stream.of("gradle.properties", "init.gradle", "init.gradle.kts", "init.d")
        .forEach(name -> facts.with("setting", new File(build.getGradleUserHomeDir(), name)));
    build
        .getStartParameter()
        .getInitScripts()
        .forEach(script -> addScript(script.getPath(), facts));
    Project root = build.getRootProject();
    Stream.of("settings.gradle", "settings.gradle.kts", "gradle")
        .forEach(name -> facts.with("setting", root.file(name)));
    facts.with("generated", root.file("buildSrc/build"));
    for (Project project : root.getAllprojects()) {
      facts.with("tree", project.getProjectDir());
      facts.with("generated", project.getLayout().getBuildDirectory().get().getAsFile());
      facts.with("setting", project.getBuildFile());
      facts.with("setting", project.file("gradle.properties"));
      // The sources of an included build may be this build's plugins.
      facts.with(build.getParent() == null ? "source" : "setting", project.file("src"));
      SourceSetContainer sets = project.getExtensions().findByType(SourceSetContainer.class);
      if (sets != null) {
        sets.forEach(set -> facts.withAll("source", set.getAllSource().getSrcDirs()));
      }
    }
  }

  /** Not the probe's own, which the runner may just have unpacked: that would look like an edit. */
  private static void addScript(@Nullable String file, Message facts) {
    if (file != null && !file.endsWith("isorun-probe.init.gradle")) {
      facts.with("setting", file);
    }
  }

  /** What a task reads beside src. A directory stands for its files, so that new ones count. */
  static void read(Task task, Message facts) {
    // Gradle resolves no other input of a task that has no source, and some cannot be resolved.
    if (task.getState().getNoSource()) {
      return;
    }
    Path project = task.getProject().getProjectDir().toPath();
    Path gradleHome = task.getProject().getGradle().getGradleUserHomeDir().toPath();
    Set<File> sources = new LinkedHashSet<>();
    for (File file : task.getInputs().getFiles()) {
      if (file.getName().endsWith(".jar") || file.toPath().startsWith(gradleHome)) {
        facts.with("library", file);
      } else if (!file.toPath().startsWith(project.resolve("src"))) {
        sources.add(project.startsWith(file.getParent()) ? file : file.getParentFile());
      }
    }
    facts.withAll("source", sources);
  }

  /** Reports the scripts that the build applies, which may lie outside the project. */
  @SuppressWarnings("deprecation") // Only for the configuration cache, which the runner turns off.
  static void watchScripts(Gradle build) {
    BuildOperationListener listener =
        new BuildOperationListener() {
          @Override
          public void started(BuildOperationDescriptor operation, OperationStartEvent event) {
            if (operation.getDetails() instanceof ApplyScriptPluginBuildOperationType.Details) {
              String file =
                  ((ApplyScriptPluginBuildOperationType.Details) operation.getDetails()).getFile();
              Answer.write(facts -> addScript(file, facts));
            }
          }

          @Override
          public void progress(OperationIdentifier operation, OperationProgressEvent event) {}

          @Override
          public void finished(BuildOperationDescriptor operation, OperationFinishEvent event) {}
        };
    BuildOperationListenerManager listeners =
        ((GradleInternal) build).getServices().get(BuildOperationListenerManager.class);
    listeners.addListener(listener);
    build.buildFinished(result -> listeners.removeListener(listener));
  }
}
