package dev.isorun.internal.gradle.probe;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.gradle.task.Internals;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.gradle.api.Action;
import org.gradle.api.DefaultTask;
import org.gradle.api.Describable;
import org.gradle.api.Task;
import org.gradle.api.internal.GradleInternal;
import org.gradle.api.internal.TaskInternal;
import org.gradle.api.internal.TaskOutputsInternal;
import org.gradle.api.internal.provider.ProviderInternal;
import org.gradle.api.invocation.Gradle;
import org.gradle.api.services.BuildServiceRegistration;
import org.gradle.api.tasks.AbstractExecTask;
import org.gradle.api.tasks.JavaExec;
import org.gradle.api.tasks.testing.Test;
import org.gradle.api.tasks.testing.TestListener;
import org.gradle.api.tasks.testing.TestOutputListener;
import org.gradle.internal.event.ListenerBroadcast;
import org.gradle.internal.event.ListenerManager;

/** What can be told about one task by looking at it. */
final class TaskTraits {
  /** The plugins whose actions have an effect that isorun has by itself. */
  private static final String KNOWN_ACTIONS =
      "org\\.gradle\\.(testing\\.jacoco|testretry|plugin\\.devel)\\..*";

  /** The makers of build services that serve no tests. */
  private static final String KNOWN_SERVICES =
      "(org\\.(gradle|jetbrains)|com\\.(gradle|android|diffplug))\\..*";

  private TaskTraits() {}

  /** The task's path, after that of its build if that is an included one. */
  static String nameOf(Task task) {
    return ((TaskInternal) task).getIdentityPath().toString();
  }

  /** Where the action that runs the tests stands among the task's. */
  static int indexOfTests(Test task) {
    List<Action<? super Task>> actions = task.getActions();
    return IntStream.range(0, actions.size())
        .filter(i -> ((Describable) actions.get(i)).getDisplayName().contains("executeTests"))
        .findFirst()
        .orElse(0);
  }

  /** The names of what the task itself does with its results. */
  static List<String> stepsWithin(Test task) {
    List<String> steps = new ArrayList<>();
    if (task.getActions().stream().skip(indexOfTests(task) + 1L).anyMatch(TaskTraits::isOwn)) {
      steps.add("doLast of " + nameOf(task));
    }
    if (hasListeners(task, TestListener.class, "testListener")
        || hasListeners(task, TestOutputListener.class, "testOutputListener")) {
      steps.add("the listeners of " + nameOf(task));
    }
    return steps;
  }

  /** Whether the task has a doFirst, or declares a build service. */
  static boolean preparesItself(Test task) {
    Object services = Internals.get(task, "getRequiredServices");
    Object elements =
        services instanceof Collection ? services : Internals.get(services, "getElements");
    return !((Collection<?>) elements).isEmpty()
        || task.getActions().stream().limit(indexOfTests(task)).anyMatch(TaskTraits::isOwn);
  }

  /** A task can use a build service without declaring it. */
  static List<String> servicesToClose(Gradle build) {
    List<String> names = new ArrayList<>();
    for (BuildServiceRegistration<?, ?> service : build.getSharedServices().getRegistrations()) {
      Class<?> type = requireNonNull(((ProviderInternal<?>) service.getService()).getType());
      if (AutoCloseable.class.isAssignableFrom(type) && !type.getName().matches(KNOWN_SERVICES)) {
        names.add(service.getName());
      }
    }
    return names;
  }

  /** Whether the task declares no output, or a script has told Gradle not to go by it. */
  static boolean runsEachTime(Task task) {
    TaskOutputsInternal outputs = ((TaskInternal) task).getOutputs();
    return !outputs.getHasOutput()
        || ((TaskInternal) task).getReasonNotToTrackState().isPresent()
        || (!outputs.getUpToDateSpec().isEmpty()
            && (startsProcess(task)
                || isAdHoc(task)
                || ((Collection<?>) Internals.get(outputs, "getFileProperties")).isEmpty()));
  }

  static boolean startsProcess(Task task) {
    return task instanceof JavaExec || task instanceof AbstractExecTask;
  }

  /** Gradle makes each task an instance of a generated subclass. */
  static boolean isAdHoc(Task task) {
    return task.getClass().getSuperclass() == DefaultTask.class;
  }

  /** Whether the action is the build's own. Gradle keeps each in a wrapper. */
  private static boolean isOwn(Object wrapper) {
    Object action = Internals.findField(wrapper, "action").orElse(wrapper);
    return !action.getClass().getName().matches(KNOWN_ACTIONS);
  }

  /** A listener can fail the task. A release that keeps them elsewhere counts as having one. */
  private static boolean hasListeners(Test task, Class<?> type, String field) {
    Object ofBuild =
        ((GradleInternal) task.getProject().getGradle()).getServices().get(ListenerManager.class);
    if (Internals.has(ofBuild, "hasListeners")
        && (Boolean) Internals.get(ofBuild, "hasListeners", type)) {
      return true;
    }
    Optional<Object> listeners =
        Internals.findField(task, field + "Subscriptions")
            .map(subscriptions -> Internals.field(subscriptions, "subscribedListeners"));
    return listeners.isPresent()
        ? !((Collection<?>) listeners.get()).isEmpty()
        : Internals.findField(task, field + "Broadcaster")
            .map(broadcaster -> !((ListenerBroadcast<?>) broadcaster).isEmpty())
            .orElse(true);
  }
}
