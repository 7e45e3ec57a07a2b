package dev.isorun.internal.gradle;

import dev.isorun.internal.gradle.task.Executers;
import dev.isorun.internal.gradle.task.Internals;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.gradle.StartParameter;
import org.gradle.api.GradleException;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.initialization.Settings;
import org.gradle.api.logging.Logging;
import org.gradle.api.plugins.ExtraPropertiesExtension;
import org.gradle.api.provider.Provider;
import org.gradle.api.provider.ProviderFactory;
import org.gradle.api.tasks.testing.Test;
import org.gradle.util.GradleVersion;

/**
 * The plugin {@code dev.isorun}, for a project or for the settings. It gives each {@code Test} task
 * an {@link IsorunExecuter}. Everything else about the task, its reports included, stays Gradle's.
 */
public final class IsorunPlugin implements Plugin<Object> {
  private static final int OLDEST_GRADLE = 8;
  private static final String PREFIX = "isorun.";
  private static final String ENABLED = "isorunEnabled";

  public IsorunPlugin() {}

  @Override
  public void apply(Object target) {
    String version = GradleVersion.current().getVersion();
    if (Integer.parseInt(version.split("\\.")[0]) < OLDEST_GRADLE) {
      leaveToGradle("it needs Gradle " + OLDEST_GRADLE + ", and this is " + version);
    } else if (!Executers.canBeReplaced()) {
      leaveToGradle(Internals.differ(new NoSuchMethodError("setTestExecuter")));
    } else if (target instanceof Project) {
      ((Project) target).allprojects(IsorunPlugin::enable);
    } else if (target instanceof Settings) {
      ((Settings) target).getGradle().beforeProject(IsorunPlugin::enable);
    } else {
      throw new GradleException("apply dev.isorun in a build script or in the settings");
    }
  }

  private static void leaveToGradle(String why) {
    Logging.getLogger(IsorunPlugin.class).warn("isorun leaves the tests to Gradle: " + why);
  }

  private static void enable(Project project) {
    ProviderFactory providers = project.getProviders();
    Map<String, String> options = new TreeMap<>();
    BiConsumer<String, String> add =
        (name, value) ->
            options.put(name.substring(PREFIX.length()), value.isEmpty() ? "true" : value);
    providers.gradlePropertiesPrefixedBy(PREFIX).get().forEach(add);
    providers.systemPropertiesPrefixedBy(PREFIX).get().forEach(add);
    String skip = options.remove("skip");
    ExtraPropertiesExtension extra = project.getExtensions().getExtraProperties();
    if ((skip != null && !skip.equalsIgnoreCase("false")) || extra.has(ENABLED)) {
      return;
    }
    extra.set(ENABLED, true);
    List<String> arguments = buildArguments(project.getGradle().getStartParameter());
    project.getTasks().withType(Test.class).configureEach(task -> enable(task, options, arguments));
  }

  private static void enable(Test task, Map<String, String> options, List<String> arguments) {
    Project project = task.getProject();
    // The configuration cache would keep the value of a plain provider, but asks this one each
    // time.
    Provider<String> eachBuild = project.getProviders().systemProperty(PREFIX + "skip").orElse("");
    task.getInputs().property("isorun", options);
    task.getInputs().property("isorunFiles", eachBuild.map(new IsorunInputs(task, options)));
    Executers.set(task, new IsorunExecuter(task, options, arguments));
  }

  /** The arguments with which rerun and repro can have Gradle set the same tests up again. */
  private static List<String> buildArguments(StartParameter start) {
    List<String> arguments = new ArrayList<>();
    start.getProjectProperties().forEach((name, value) -> arguments.add("-P" + name + "=" + value));
    start
        .getSystemPropertiesArgs()
        .forEach((name, value) -> arguments.add("-D" + name + "=" + value));
    arguments.removeIf(argument -> argument.startsWith(PREFIX, 2));
    if (start.isOffline()) {
      arguments.add("--offline");
    }
    return arguments;
  }
}
