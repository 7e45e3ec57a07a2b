package dev.isorun.internal.gradle.task;

import dev.isorun.internal.worker.protocol.Message;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.inject.Inject;
import org.codehaus.groovy.runtime.typehandling.DefaultTypeTransformation;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.FileCollection;
import org.gradle.api.file.FileTree;
import org.gradle.api.internal.tasks.testing.JvmTestExecutionSpec;
import org.gradle.api.provider.Provider;
import org.gradle.api.tasks.testing.Test;
import org.gradle.api.tasks.testing.TestFilter;
import org.gradle.api.tasks.testing.junit.JUnitOptions;
import org.gradle.api.tasks.testing.junitplatform.JUnitPlatformOptions;
import org.gradle.api.tasks.testing.testng.TestNGOptions;
import org.gradle.internal.deprecation.DeprecationLogger;
import org.jspecify.annotations.Nullable;

/** Describes a {@code Test} task as facts: its JVM, its class path and what the build has set. */
public final class TestTaskReader {
  private static final Pattern GETTER = Pattern.compile("(?:get|is)([A-Z])(.*)");

  private final Test task;
  private final JvmTestExecutionSpec spec;
  private final Message facts;

  /** {@code spec} is what the task would hand to Gradle's own executer. */
  public TestTaskReader(Test task, JvmTestExecutionSpec spec, Message facts) {
    this.task = task;
    this.spec = spec;
    this.facts = facts;
  }

  /** Whether test-retry asks for the tests that have just failed, with a filter of its own. */
  public boolean isRetry() {
    return spec.getTestFramework() != task.getTestFramework();
  }

  public void read(File projectDirectory) {
    File directory = spec.getJavaForkOptions().getWorkingDir();
    facts.with("tests", task.getName());
    facts.with("directory", projectDirectory);
    facts.with("workingDirectory", directory);
    if (!directory.isDirectory()) {
      facts.withPair(
          "unsupported",
          "workingDir",
          "Gradle starts no JVM in " + directory + ", which does not exist");
      facts.with("output", directory);
    }
    facts.withAll("scan", classDirectories());
    facts.with("forkEvery", task.getForkEvery());
    // Gradle's generated subclass notes whether the setter was called.
    if (task.getMaxParallelForks() > 1
        || Internals.findField(task, "__maxParallelForks__").equals(Optional.of(true))) {
      facts.with("maxParallelForks", task.getMaxParallelForks());
    }
    facts.with("timeout", task.getTimeout().getOrNull());
    facts.with("ignoreFailures", task.getIgnoreFailures());
    facts.with("java", spec.getJavaForkOptions().getExecutable());
    facts.withAll("classPath", spec.getClasspath());
    facts.withAll("modulePath", spec.getModulePath());
    facts.withAll("output", task.getClasspath());
    readJvmArguments();
    readEnvironment();
    try {
      new SelectionReader(task, spec, facts).read(isRetry());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    DeprecationLogger.whileDisabled(this::readAllChanged);
  }

  /** A file tree, such as a jar's, lists its files and not the directory of their packages. */
  private Set<File> classDirectories() {
    Set<File> directories = new LinkedHashSet<>(task.getTestClassesDirs().getFiles());
    if (directories.removeIf(File::isFile)) {
      FileTree classes = task.getTestClassesDirs().getAsFileTree();
      classes.visit(
          entry -> {
            if (!entry.isDirectory() && entry.getName().endsWith(".class")) {
              String file = entry.getFile().getPath();
              directories.add(
                  new File(file.substring(0, file.length() - entry.getPath().length())));
            }
          });
    }
    return directories;
  }

  private void readJvmArguments() {
    List<String> arguments = task.getAllJvmArgs();
    for (String argument : arguments) {
      if (argument.matches("(-agentlib:jdwp|-Xrunjdwp).*")) {
        facts.with("changed", "debug");
      } else if (argument.matches("-javaagent:.*jacocoagent.*") && !isRetry()) {
        // The JaCoCo plugin appends to a file that it deletes first, which is what append=false
        // means. A retry adds to what the first round has covered.
        facts.with("jvmArg", argument.replace("append=true", "append=false"));
      } else {
        facts.with("jvmArg", argument);
      }
    }
    // Gradle adds its default only as it starts a worker, and after the task's own arguments.
    boolean hasHeap = arguments.stream().anyMatch(argument -> argument.startsWith("-Xmx"));
    if (!hasHeap) {
      facts.with("jvmArg", "-Xmx512m");
    }
    // Only the spec has the directory in which TestKit and ProjectBuilder work.
    Map<String, Object> added = new TreeMap<>(spec.getJavaForkOptions().getSystemProperties());
    added.keySet().removeAll(task.getSystemProperties().keySet());
    added.forEach((name, value) -> facts.with("jvmArg", "-D" + name + "=" + value));
  }

  private void readEnvironment() {
    Map<String, String> inherited = inheritedByForks();
    for (Map.Entry<String, Object> variable : task.getEnvironment().entrySet()) {
      String value = String.valueOf(variable.getValue());
      if (!value.equals(inherited.get(variable.getKey()))) {
        facts.withPair("env", variable.getKey(), value);
      }
    }
    inherited.keySet().removeAll(task.getEnvironment().keySet());
    facts.withAll("unsetEnv", inherited.keySet());
  }

  /** Gradle's variables, less those that a script such as gradlew has set on the way to it. */
  private static Map<String, String> inheritedByForks() {
    Map<String, String> variables = new TreeMap<>(System.getenv());
    String ofRunner = variables.get("ISORUN_PROBE_VARIABLES");
    if (ofRunner != null) {
      List<String> hashes = Arrays.asList(ofRunner.split(","));
      Predicate<Map.Entry<String, String>> isRunners =
          variable ->
              variable.getKey().matches("ISORUN_PROBE_.*|_|SHLVL|(OLD)?PWD")
                  || hashes.contains("" + variable.toString().hashCode());
      variables.entrySet().removeIf(isRunners.negate());
    }
    return variables;
  }

  /**
   * Names the properties that the build may have set, for the runner to look up in {@code
   * build-settings.txt}. That way one which a later release of Gradle adds is noticed as soon as a
   * build uses it.
   */
  private void readAllChanged() {
    readChanged("", task, Test.class);
    Stream.of(JUnitOptions.class, JUnitPlatformOptions.class, TestNGOptions.class)
        .filter(type -> type.isInstance(task.getOptions()))
        .forEach(type -> readChanged("options.", task.getOptions(), type));
    readChanged("filter.", task.getFilter(), TestFilter.class);
    Optional<Object> directories = Internals.findField(spec, "candidateTestDefinitionDirs");
    if (isSet(directories.orElse(null))) {
      facts.with("changed", "testDefinitionDirs");
    }
  }

  private void readChanged(String prefix, Object bean, Class<?> type) {
    for (Method getter : type.getMethods()) {
      Matcher name = GETTER.matcher(getter.getName());
      if (name.matches()
          && getter.getParameterCount() == 0
          && getter.getDeclaringClass().getName().startsWith("org.gradle.api.tasks.testing.")
          && !getter.isAnnotationPresent(Inject.class)
          && isSettable(type, getter.getReturnType(), "set" + name.group(1) + name.group(2))
          && isSet(Internals.reflect(() -> getter.invoke(bean)))) {
        facts.with("changed", prefix + name.group(1).toLowerCase(Locale.ROOT) + name.group(2));
      }
    }
  }

  private static boolean isSettable(Class<?> owner, Class<?> type, String setter) {
    return Provider.class.isAssignableFrom(type)
        || ConfigurableFileCollection.class.isAssignableFrom(type)
        || Arrays.stream(owner.getMethods()).anyMatch(method -> method.getName().equals(setter));
  }

  private static boolean isSet(@Nullable Object value) {
    if (value instanceof Provider) {
      // A convention is not explicit, in the releases that tell.
      if (Internals.has(value, "isExplicit") && !(Boolean) Internals.get(value, "isExplicit")) {
        return false;
      }
      Object provided = ((Provider<?>) value).getOrNull();
      return provided != null && !provided.equals(false);
    }
    if (value instanceof ConfigurableFileCollection) {
      return !((ConfigurableFileCollection) value).getFrom().isEmpty();
    }
    // Anything but null, false, zero or empty. Files are not resolved for it.
    return value instanceof FileCollection || DefaultTypeTransformation.castToBoolean(value);
  }
}
