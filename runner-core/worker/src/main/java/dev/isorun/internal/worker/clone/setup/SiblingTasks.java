package dev.isorun.internal.worker.clone.setup;

import dev.isorun.internal.worker.clone.CloneLibrary;
import dev.isorun.internal.worker.clone.Internals;
import dev.isorun.internal.worker.touch.RecorderLibrary;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.support.hierarchical.EngineExecutionContext;
import org.junit.platform.engine.support.hierarchical.HierarchicalTestExecutorService.TestTask;
import org.junit.platform.engine.support.hierarchical.Node;

/** Has the platform run further tests of a class whose list of children it has already made. */
final class SiblingTasks {
  private final Object standIn;
  private final Constructor<?> newTask;
  private final Method setParentContext;
  private @Nullable Object execution;

  private SiblingTasks(Object standIn) throws ReflectiveOperationException {
    Class<?> tasks = Class.forName(Node.class.getName() + "TestTask");
    this.standIn = standIn;
    this.newTask =
        tasks.getDeclaredConstructor(
            Internals.field(tasks, "taskContext").getType(), TestDescriptor.class);
    this.setParentContext =
        Internals.method(tasks, "setParentContext", EngineExecutionContext.class);
    RecorderLibrary.open(newTask);
  }

  /**
   * Null on a release of the platform that is built in another way.
   *
   * @param standIn the child whose task is running
   */
  static @Nullable SiblingTasks find(Object standIn) {
    try {
      return new SiblingTasks(standIn);
    } catch (ReflectiveOperationException e) {
      return null;
    }
  }

  void run(TestDescriptor test, Object parentContext) throws Throwable {
    if (execution == null) {
      for (Object task : CloneLibrary.instancesOf(newTask.getDeclaringClass())) {
        if (Internals.get(task, "testDescriptor") == standIn) {
          execution = Internals.get(task, "taskContext");
        }
      }
    }
    TestTask task = (TestTask) newTask.newInstance(Objects.requireNonNull(execution), test);
    Internals.call(task, setParentContext, parentContext);
    task.execute();
  }
}
