package dev.isorun.internal.gradle.probe;

import static dev.isorun.internal.gradle.probe.TaskTraits.nameOf;
import static java.util.Collections.disjoint;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.gradle.api.Task;
import org.gradle.api.tasks.testing.AbstractTestTask;
import org.gradle.api.tasks.testing.Test;

/** Sorts the tasks that Gradle means to run by what they have to do with its {@code Test} tasks. */
final class TaskRoles {
  final List<Test> tests = new ArrayList<>();

  /** The tasks that Gradle runs after a test, and those that run tests of another kind. */
  final Set<Task> following = new LinkedHashSet<>();

  /** The tests, what they depend on, and what stops the services among that. */
  final Set<Task> forAnyTest;

  /** Also the steps that follow the tests. */
  final Set<Task> forAllTests;

  /** What check asks for beside tests and their steps, such as a linter. */
  final List<Task> otherChecks;

  /** The finalizers of tests with what they need, which run also when a test fails. */
  final Set<Task> finalizing;

  /** What must run even when the runner has stopped. */
  final Set<Task> stoppingServices;

  /** The names of the steps that follow the tests. */
  final List<String> afterTests = new ArrayList<>();

  /** Those among them that a run of only some tests leaves out. */
  final List<String> leftOut = new ArrayList<>();

  /** The names of what tests may need anew for each run, or need to stay alive while they run. */
  final List<String> aroundTests = new ArrayList<>();

  private final TaskGraph graph;

  TaskRoles(TaskGraph graph) {
    this.graph = graph;
    findTestsAndFollowers();
    List<Test> active = only(tests, Task::getEnabled);
    finalizing = graph.withNeeded(finalizersOf(active));

    // A finalizer usually reports on results. But beside a task that leaves no files, and so may
    // have started a service, one that leaves none either may stop it.
    List<Task> stops =
        only(
            finalizersOf(only(active, test -> !preparationsOf(test).isEmpty())),
            task -> TaskTraits.runsEachTime(task) && !task.getName().startsWith("jacoco"));
    forAnyTest = graph.withNeeded(tests);
    forAnyTest.addAll(graph.withNeeded(stops));
    stops.addAll(
        only(finalizersOf(only(forAnyTest, task -> !(task instanceof Test))), following::contains));
    stoppingServices = graph.withNeeded(stops);
    stoppingServices.removeAll(tests);
    stops.forEach(task -> aroundTests.add(nameOf(task)));

    otherChecks =
        only(graph.tasks, TaskRoles::isCheck).stream().flatMap(graph::workBefore).collect(toList());
    List<Task> steps = findSteps();
    forAllTests = graph.withNeeded(steps);
    forAllTests.addAll(forAnyTest);
    otherChecks.removeAll(forAllTests);

    active.forEach(this::nameWhatSurrounds);
    for (Task step : steps) {
      afterTests.add(nameOf(step));
      if (!forAnyTest.contains(step)) {
        leftOut.add(nameOf(step));
      }
    }
  }

  /** Whether the task tests, checks or follows tests, as opposed to building something. */
  boolean isVerification(Task task) {
    return task instanceof Test || following.contains(task) || otherChecks.contains(task);
  }

  private void findTestsAndFollowers() {
    Set<Task> earlier =
        new HashSet<>(only(graph.tasks, it -> it instanceof Test && it.getEnabled()));
    Set<Task> finalizers = new HashSet<>();
    for (Task task : graph.tasks) {
      boolean waits =
          finalizers.contains(task)
              || !disjoint(earlier, graph.dependenciesOf(task))
              || !disjoint(earlier, graph.among(task.getMustRunAfter(), task));
      if (task instanceof Test) {
        tests.add((Test) task);
        if (waits && task.getEnabled()) {
          // It may read what the earlier tests write.
          aroundTests.add(nameOf(task));
        }
      } else if (waits || !disjoint(earlier, graph.among(task.getShouldRunAfter(), task))) {
        following.add(task);
        earlier.add(task);
      }
      if (earlier.contains(task)) {
        finalizers.addAll(graph.finalizersOf(task));
      }
    }
  }

  /** The tasks after the tests that have a part in the verdict. Tests of other kinds join them. */
  private List<Task> findSteps() {
    List<Task> otherTests = only(graph.tasks, task -> task instanceof AbstractTestTask);
    otherTests.addAll(only(otherChecks, this::runsProgram));
    otherTests.removeAll(forAnyTest);
    following.addAll(otherTests);
    // What lies beyond check, such as publishing, has no part in it.
    Set<Task> checks =
        graph.withNeeded(
            only(
                graph.tasks,
                task -> isCheck(task) || "verification".equalsIgnoreCase(task.getGroup())));
    checks.addAll(otherTests);
    checks.addAll(forAnyTest);
    checks.removeIf(task -> task.getActions().isEmpty());
    checks.addAll(finalizing);
    return only(following, task -> task.getEnabled() && checks.contains(task));
  }

  private void nameWhatSurrounds(Test test) {
    List<String> within = TaskTraits.stepsWithin(test);
    afterTests.addAll(within);
    leftOut.addAll(within);
    preparationsOf(test).forEach(task -> aroundTests.add(nameOf(task)));
    if (TaskTraits.preparesItself(test)) {
      aroundTests.add(nameOf(test));
    }
    aroundTests.addAll(
        only(
            TaskTraits.servicesToClose(test.getProject().getGradle()),
            name -> !aroundTests.contains(name)));
  }

  private List<Task> preparationsOf(Task task) {
    return graph.workBefore(task).filter(TaskTraits::runsEachTime).collect(toList());
  }

  /** Whether a task of check may run tests in its own way, as Cucumber's command line does. */
  private boolean runsProgram(Task task) {
    return TaskTraits.startsProcess(task)
        || (TaskTraits.isAdHoc(task)
            && graph.dependenciesOf(task).stream()
                .anyMatch(before -> before.getName().matches(".*[tT]estClasses|compile.*Test.*")));
  }

  private static boolean isCheck(Task task) {
    return task.getName().equals("check");
  }

  private List<Task> finalizersOf(List<? extends Task> tasks) {
    return tasks.stream().flatMap(task -> graph.finalizersOf(task).stream()).collect(toList());
  }

  private static <T> List<T> only(Collection<T> all, Predicate<? super T> wanted) {
    return all.stream().filter(wanted).collect(toCollection(ArrayList::new));
  }
}
