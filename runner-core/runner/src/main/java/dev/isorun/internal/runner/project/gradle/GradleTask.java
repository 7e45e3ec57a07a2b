package dev.isorun.internal.runner.project.gradle;

import dev.isorun.internal.runner.project.BuildFilter;
import dev.isorun.internal.runner.project.ClassOrder;
import dev.isorun.internal.runner.project.FailurePolicy;
import dev.isorun.internal.runner.project.ModulePaths;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.project.tool.BuildFacts;
import dev.isorun.internal.runner.project.tool.BuildFiles;
import dev.isorun.internal.worker.buildtool.BuildSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The module that one Gradle {@code Test} task amounts to. */
public final class GradleTask {
  /**
   * Gradle waits for a worker's shutdown hooks without a limit, but no wait of isorun's has none.
   */
  private static final Duration EXIT_LIMIT = Duration.ofMinutes(2);

  private GradleTask() {}

  public static TestModule toModule(BuildFacts task, Path root) {
    List<String> jvmArgs = task.texts("jvmArg");
    if (task.has("modulePath")) {
      jvmArgs.addAll(ModulePaths.arguments(task.paths("modulePath")));
    }
    Map<String, @Nullable String> env = new LinkedHashMap<>(task.pairs("env"));
    for (String name : task.texts("unsetEnv")) {
      env.put(name, null);
    }
    List<Path> scan = task.paths("scan");
    scan.removeIf(path -> !path.toFile().exists());
    Map<String, String> parameters = new TreeMap<>(task.pairs("junitParameter"));
    task.pairs("buildSetting")
        .forEach((name, value) -> parameters.put(BuildSettings.PREFIX + name, value));
    return new TestModule(
        BuildFiles.moduleName(root, task, "test"),
        task.path("workingDirectory"),
        task.paths("classPath"),
        scan,
        new BuildFilter(
            parameters.containsKey(BuildSettings.PREFIX + BuildSettings.SUITE_FILES)
                ? List.of()
                : task.texts("class"),
            List.of(),
            List.of(),
            List.of(),
            task.texts("includeTags"),
            task.texts("excludeTags"),
            task.texts("includeEngines"),
            task.texts("excludeEngines"),
            task.has("requiresTests") ? task.text("requiresTests") : null),
        BuildFiles.jdk(task.path("directory"), task.text("java")),
        jvmArgs,
        Map.of("org.gradle.test.worker", "${isorun.slot}"),
        parameters,
        env,
        task.has("maxParallelForks") ? Integer.valueOf(task.number("maxParallelForks")) : null,
        policy(task),
        task.text("forkEvery").equals("1"),
        ClassOrder.ANY,
        Map.of(),
        task.unsupported("gradle", Map.of()));
  }

  /** Inside the build the facts have no retry and no failFast, since Gradle sees to those. */
  private static FailurePolicy policy(BuildFacts task) {
    boolean flakesFail = task.setting("retry.failOnPassedAfterRetry").equals("true");
    return new FailurePolicy(
        task.count("retry.maxRetries"),
        false,
        FailurePolicy.Forgiven.CONTAINERS,
        task.setting("retry.filter").isEmpty() ? Set.of() : Set.copyOf(task.texts("retry.filter")),
        // At maxFailures nothing is retried, so that even tests which are only flaky fail the task.
        flakesFail ? 1 : task.count("retry.maxFailures"),
        task.setting("failFast").equals("true") ? 1 : 0,
        task.setting("ignoreFailures").equals("true")
            ? FailurePolicy.Ignored.FAILED_TESTS
            : FailurePolicy.Ignored.NOTHING,
        task.setting("timeout").isEmpty() ? null : Duration.parse(task.text("timeout")),
        false,
        1,
        EXIT_LIMIT);
  }
}
