package dev.isorun.internal.gradle.task;

import org.gradle.api.internal.tasks.testing.JvmTestExecutionSpec;
import org.gradle.api.internal.tasks.testing.TestExecuter;
import org.gradle.api.tasks.testing.Test;
import org.jspecify.annotations.Nullable;

/** Gets and replaces the part of a {@code Test} task that starts test JVMs. */
public final class Executers {
  private Executers() {}

  public static boolean canBeReplaced() {
    return Internals.has(Test.class, "setTestExecuter")
        && Internals.has(Test.class, "createTestExecuter");
  }

  @SuppressWarnings("unchecked") // It is the type that the method declares.
  public static TestExecuter<JvmTestExecutionSpec> of(Test task) {
    return (TestExecuter<JvmTestExecutionSpec>) Internals.get(task, "createTestExecuter");
  }

  /** Null stands for Gradle's own. */
  public static void set(Test task, @Nullable TestExecuter<JvmTestExecutionSpec> executer) {
    Internals.call(task, "setTestExecuter", executer);
  }
}
