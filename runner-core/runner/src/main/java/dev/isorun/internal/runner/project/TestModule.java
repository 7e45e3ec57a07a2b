package dev.isorun.internal.runner.project;

import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.worker.buildtool.BuildSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One Surefire execution, Gradle test task or plain class path. All paths are absolute. Arguments,
 * properties, values and the directory may hold {@code ${surefire.forkNumber}} and {@code
 * ${isorun.slot}}.
 *
 * @param name the module part of an id; null for the root's default execution or task
 * @param classPath in the build's order; what is on a module path is in {@code jvmArgs} instead
 * @param scan the directories and jars that hold the tests
 * @param jdk null for the runner's own
 * @param jvmArgs complete, with {@code -ea} where the build turns assertions on
 * @param systemProperties set once the JVM runs, as Surefire does
 * @param junitParameters JUnit Platform configuration parameters
 * @param env a null value removes an inherited variable
 * @param forkCount only when the build names one
 * @param forkPerClass whether the build already asks for a JVM per class
 * @param options the POM's {@code isorun.*} properties, without that prefix
 * @param unsupported the settings that keep isorun from running these tests, each with the reason
 */
public record TestModule(
    @Nullable String name,
    Path workingDirectory,
    List<Path> classPath,
    List<Path> scan,
    BuildFilter filter,
    @Nullable Jdk jdk,
    List<String> jvmArgs,
    Map<String, String> systemProperties,
    Map<String, String> junitParameters,
    Map<String, @Nullable String> env,
    @Nullable Integer forkCount,
    FailurePolicy policy,
    boolean forkPerClass,
    ClassOrder order,
    Map<String, String> options,
    Map<String, String> unsupported) {

  /** A class path with no build behind it: Surefire's default includes, and assertions on. */
  public static TestModule plain(Path workingDirectory, List<Path> classPath, List<Path> scan) {
    return plain(workingDirectory, classPath, scan, Map.of());
  }

  /** No more than where a build runs native programs, and with which variables. */
  public static TestModule ofPrograms(Path workingDirectory, Map<String, @Nullable String> env) {
    return plain(workingDirectory, List.of(), List.of(), env);
  }

  private static TestModule plain(
      Path workingDirectory,
      List<Path> classPath,
      List<Path> scan,
      Map<String, @Nullable String> env) {
    return new TestModule(
        null,
        workingDirectory,
        classPath,
        scan,
        BuildFilter.SUREFIRE_DEFAULTS,
        null,
        List.of("-ea"),
        Map.of(),
        Map.of(),
        env,
        null,
        FailurePolicy.NONE,
        false,
        ClassOrder.ANY,
        Map.of(),
        Map.of());
  }

  /** The same module in another working directory; null keeps its own. */
  public TestModule in(@Nullable Path directory) {
    return directory == null ? this : with(directory, classPath, jvmArgs, junitParameters);
  }

  public TestModule withClassPath(List<Path> entries) {
    return with(workingDirectory, entries, jvmArgs, junitParameters);
  }

  public TestModule withJvmArgs(List<String> arguments) {
    return with(workingDirectory, classPath, arguments, junitParameters);
  }

  public TestModule withMoreJunitParameters(Map<String, String> more) {
    Map<String, String> parameters = new TreeMap<>(junitParameters);
    parameters.putAll(more);
    return with(workingDirectory, classPath, jvmArgs, parameters);
  }

  /** Call before any of its tests is discovered or run. */
  public void checkSupported() {
    for (Map.Entry<String, String> setting : unsupported.entrySet()) {
      throw UnsupportedSettingException.of(name, setting.getKey(), setting.getValue());
    }
  }

  /** What the build has told the worker, among the JUnit parameters. */
  public BuildSettings buildSettings() {
    return new BuildSettings(junitParameters);
  }

  /** Whether TestNG suite files say what runs, so that there may be tests in no scanned class. */
  public boolean hasSuiteFiles() {
    return junitParameters.containsKey(BuildSettings.PREFIX + BuildSettings.SUITE_FILES);
  }

  private TestModule with(
      Path directory, List<Path> entries, List<String> arguments, Map<String, String> parameters) {
    return new TestModule(
        name,
        directory,
        entries,
        scan,
        filter,
        jdk,
        arguments,
        systemProperties,
        parameters,
        env,
        forkCount,
        policy,
        forkPerClass,
        order,
        options,
        unsupported);
  }
}
