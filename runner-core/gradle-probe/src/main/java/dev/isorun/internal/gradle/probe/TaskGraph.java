package dev.isorun.internal.gradle.probe;

import static java.util.stream.Collectors.toList;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.gradle.api.Task;
import org.gradle.api.internal.GradleInternal;
import org.gradle.api.invocation.Gradle;
import org.gradle.api.tasks.TaskDependency;
import org.gradle.api.tasks.testing.Test;
import org.gradle.internal.build.BuildStateRegistry;

/** The tasks that Gradle means to run, in the root build and in those that it includes. */
final class TaskGraph {
  final List<Gradle> builds = new ArrayList<>();

  /** Each after those that it depends on. */
  final Set<Task> tasks = new LinkedHashSet<>();

  TaskGraph(Gradle root) {
    BuildStateRegistry registry =
        ((GradleInternal) root).getServices().get(BuildStateRegistry.class);
    registry.getIncludedBuilds().forEach(included -> builds.add(included.getMutableModel()));
    builds.add(root);
    builds.forEach(build -> build.getTaskGraph().getAllTasks().forEach(this::add));
  }

  private void add(Task task) {
    // The tasks of a build that supplies a plugin have run already.
    if (!tasks.contains(task) && !task.getState().getExecuted()) {
      dependenciesOf(task).forEach(this::add);
      tasks.add(task);
    }
  }

  Set<Task> dependenciesOf(Task task) {
    return task.getProject().getGradle().getTaskGraph().getDependencies(task);
  }

  /** Those of the tasks that a relation of {@code task} names which Gradle means to run. */
  List<Task> among(TaskDependency relation, Task task) {
    return relation.getDependencies(task).stream().filter(tasks::contains).collect(toList());
  }

  List<Task> finalizersOf(Task task) {
    return among(task.getFinalizedBy(), task);
  }

  /** These tasks and all that they need. */
  Set<Task> withNeeded(Collection<? extends Task> wanted) {
    Set<Task> needed = new LinkedHashSet<>();
    for (Deque<Task> pending = new ArrayDeque<>(wanted); !pending.isEmpty(); ) {
      Task next = pending.remove();
      if (needed.add(next)) {
        pending.addAll(prerequisitesOf(next));
        pending.addAll(next instanceof Test ? Collections.emptyList() : finalizersOf(next));
      }
    }
    return needed;
  }

  /** The nearest prerequisites that do something, seen through those that only group others. */
  Stream<Task> workBefore(Task task) {
    return prerequisitesOf(task).stream()
        .filter(Task::getEnabled)
        .flatMap(before -> before.getActions().isEmpty() ? workBefore(before) : Stream.of(before));
  }

  /** Tests may also need what they only must run after, since the build always has it. */
  private Set<Task> prerequisitesOf(Task task) {
    Set<Task> before = new LinkedHashSet<>(dependenciesOf(task));
    before.addAll(
        task instanceof Test ? among(task.getMustRunAfter(), task) : Collections.emptyList());
    before.retainAll(tasks);
    return before;
  }
}
