package dev.isorun.internal.gradle.probe;

import static java.util.stream.Collectors.toList;

import dev.isorun.internal.gradle.task.Executers;
import dev.isorun.internal.gradle.task.Internals;
import dev.isorun.internal.worker.protocol.Message;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.gradle.api.file.FileTree;
import org.gradle.api.provider.Provider;
import org.gradle.api.tasks.testing.Test;

/** Describes what Gradle does about a task's results, which the runner has to do in its place. */
final class PolicyReader {
  private static final String RETRY_FILTERS = "org.gradle.testretry.internal.filter.";

  private PolicyReader() {}

  static void read(Test task, Message facts) {
    if ((Boolean) Internals.get(task, "shouldFailOnNoMatchingTests")) {
      facts.with("requiresTests", "failOnNoMatchingTests");
    } else if (Internals.has(task, "getFailOnNoDiscoveredTests")
        && ((Provider<?>) Internals.get(task, "getFailOnNoDiscoveredTests")).get().equals(true)
        && (Boolean) Internals.get(task, "testsAreNotFiltered")) {
      facts.with("requiresTests", "failOnNoDiscoveredTests");
    }
    facts.with("failFast", task.getFailFast());
    boolean overridden =
        Arrays.stream(task.getClass().getMethods())
            .anyMatch(
                it -> it.getName().equals("executeTests") && it.getDeclaringClass() != Test.class);
    if (overridden) {
      facts.with("changed", "executeTests");
    }
    Object executer = Executers.of(task);
    if (executer.getClass().getSimpleName().equals("RetryTestExecuter")) {
      readRetry(task, executer, facts);
      executer = Internals.field(executer, "delegate");
    }
    // Kotlin's only adds its target to the tests' names.
    String known = "org\\.(gradle\\.api\\.internal|jetbrains\\.kotlin)\\..*";
    if (!executer.getClass().getName().matches(known)) {
      facts.with("changed", "testExecuter");
    }
  }

  /** Asks the executer of the test-retry plugin, which knows the defaults of its release. */
  private static void readRetry(Test task, Object executer, Message facts) {
    Object retry = Internals.field(executer, "extension");
    int retries = (Integer) Internals.get(retry, "getMaxRetries");
    if (retries <= 0) {
      return;
    }
    facts.with("retry.maxRetries", retries);
    facts.with("retry.maxFailures", Math.max((Integer) Internals.get(retry, "getMaxFailures"), 0));
    facts.with("retry.failOnPassedAfterRetry", Internals.get(retry, "getFailOnPassedAfterRetry"));
    String onSkipped = "getFailOnSkippedAfterRetry";
    if (Internals.has(retry, onSkipped) && !(Boolean) Internals.get(retry, onSkipped)) {
      facts.with("changed", "retry.failOnSkippedAfterRetry");
    }
    if (!patterns(retry, "ClassRetryIncludeClasses").isEmpty()
        || !patterns(retry, "ClassRetryIncludeAnnotationClasses").isEmpty()) {
      facts.with("changed", "retry.classRetry");
    }
    List<Collection<?>> patterns =
        Stream.of(
                "IncludeClasses",
                "IncludeAnnotationClasses",
                "ExcludeClasses",
                "ExcludeAnnotationClasses")
            .map(name -> patterns(retry, name))
            .collect(toList());
    if (!patterns.stream().allMatch(Collection::isEmpty)) {
      readNeverRetried(task, retryFilter(executer, patterns), facts);
    }
  }

  /** Empty for a setting that this release of the plugin lacks. */
  private static Collection<?> patterns(Object retry, String setting) {
    return Internals.has(retry, "get" + setting)
        ? (Collection<?>) Internals.get(retry, "get" + setting)
        : Collections.emptySet();
  }

  private static Object retryFilter(Object executer, List<Collection<?>> patterns) {
    Class<?> plugin = executer.getClass();
    Object reader = Internals.field(Internals.field(executer, "frameworkTemplate"), "testsReader");
    List<Object> arguments = new ArrayList<>(patterns);
    arguments.add(
        0,
        Internals.create(
            Internals.type(plugin, RETRY_FILTERS + "AnnotationInspectorImpl"), reader));
    return Internals.create(
        Internals.type(plugin, RETRY_FILTERS + "RetryFilter"), arguments.toArray());
  }

  /** Names each class that the plugin's filter keeps from being retried. */
  private static void readNeverRetried(Test task, Object filter, Message facts) {
    FileTree classes = task.getTestClassesDirs().getAsFileTree();
    classes.visit(
        file -> {
          String name = file.getPath().replace('/', '.').replaceFirst("\\.class$", "");
          if (file.getName().endsWith(".class")
              && !(Boolean) Internals.get(filter, "canRetry", name)) {
            facts.with("retry.filter", name);
          }
        });
  }
}
