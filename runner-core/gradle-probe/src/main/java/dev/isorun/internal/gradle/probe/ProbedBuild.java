package dev.isorun.internal.gradle.probe;

import static java.util.stream.Collectors.toSet;

import dev.isorun.internal.gradle.task.Internals;
import dev.isorun.internal.gradle.task.TestTaskReader;
import dev.isorun.internal.worker.protocol.Message;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.gradle.api.Action;
import org.gradle.api.Project;
import org.gradle.api.Task;
import org.gradle.api.internal.tasks.testing.JvmTestExecutionSpec;
import org.gradle.api.invocation.Gradle;
import org.gradle.api.tasks.StopExecutionException;
import org.gradle.api.tasks.TaskState;
import org.gradle.api.tasks.testing.Test;
import org.jspecify.annotations.Nullable;

/** Changes the tasks that Gradle is about to run into those that the runner wants. */
final class ProbedBuild {
  /**
   * What to build for: {@code all} tests, {@code some}, {@code listed} or {@code compiled} ones.
   */
  private final String wanted = System.getenv("ISORUN_PROBE_TESTS");

  private final boolean all = wanted.equals("all");
  private final @Nullable Pause pause = Pause.requested();

  /** Whether Gradle is given the results, and goes on to the steps that follow the tests. */
  private final boolean replays = all && pause != null;

  private final Gradle root;
  private final TaskGraph graph;
  private final TaskRoles roles;

  ProbedBuild(Gradle root) {
    this.root = root;
    this.graph = new TaskGraph(root);
    this.roles = new TaskRoles(graph);
  }

  @SuppressWarnings("deprecation") // Only for the configuration cache, which the runner turns off.
  void prepare() {
    // The runner then starts again, with a build that pauses.
    boolean abandoned =
        pause == null
            && ((all && !roles.afterTests.isEmpty())
                || ((all || wanted.equals("some")) && !roles.aroundTests.isEmpty()));
    Answer.write(facts -> describeBuild(facts, abandoned));
    Collection<? extends Task> needed = abandoned ? Collections.emptySet() : neededTasks();
    for (Task task : graph.tasks) {
      // Of an included build, the root may need more than its graph shows.
      if (!needed.contains(task) && (isOfRoot(task) || roles.isVerification(task))) {
        task.setEnabled(false);
      }
    }
    roles.tests.forEach(this::intercept);
    if (pause != null) {
      Pause waiting = pause;
      for (Task task : needed) {
        // The build has --continue for the sake of other tests, not of the steps after these.
        boolean needsPass = !roles.forAnyTest.contains(task) && !roles.finalizing.contains(task);
        if (!roles.stoppingServices.contains(task)) {
          task.onlyIf(it -> waiting.isWanted() && !(needsPass && waiting.anyTestFailed()));
        }
      }
    }
    graph.builds.forEach(build -> build.getTaskGraph().afterTask(this::afterTask));
  }

  private Collection<? extends Task> neededTasks() {
    if (wanted.equals("compiled")) {
      return roles.tests;
    }
    return all ? roles.forAllTests : roles.forAnyTest;
  }

  private boolean isOfRoot(Task task) {
    return task.getProject().getGradle().getParent() == null;
  }

  private void describeBuild(Message facts, boolean abandoned) {
    facts.withAll("afterTests", roles.afterTests);
    facts.withAll("aroundTests", roles.aroundTests);
    facts.withAll("leftOut", replays ? Collections.emptyList() : roles.leftOut);
    if (abandoned) {
      facts.with("abandoned", true);
    }
    roles.otherChecks.forEach(task -> facts.with("otherChecks", task.getName()));
    for (Project project :
        root.getTaskGraph().getAllTasks().stream().map(Task::getProject).collect(toSet())) {
      Set<String> outside = new TreeSet<>(project.getTasks().withType(Test.class).getNames());
      roles.tests.stream()
          .filter(test -> test.getProject().equals(project))
          .forEach(test -> outside.remove(test.getName()));
      facts.withAll("taskOutside", outside);
    }
  }

  /** Has the task describe itself where it would run its tests. */
  private void intercept(Test task) {
    task.getOutputs().upToDateWhen(it -> false);
    task.getOutputs().cacheIf(it -> false);
    // The runner applies it, and a paused task also waits for the tests of others.
    Duration timeout = task.getTimeout().getOrNull();
    task.getTimeout().set((Duration) null);
    // No lambda, since Gradle 7 warns of an action that is one.
    Action<Task> action =
        new Action<Task>() {
          @Override
          public void execute(Task same) {
            Message facts = new Message("facts");
            Answer.explainingInternals(() -> describe(task, facts));
            report(task, facts.with("timeout", timeout));
          }
        };
    // After the task's doFirst actions, which often finish its settings.
    task.getActions().add(TaskTraits.indexOfTests(task), action);
  }

  private void describe(Test task, Message facts) {
    facts.with("position", roles.tests.indexOf(task));
    JvmTestExecutionSpec spec =
        (JvmTestExecutionSpec) Internals.get(task, "createTestExecutionSpec");
    new TestTaskReader(task, spec, facts).read(task.getProject().getProjectDir());
    PolicyReader.read(task, facts);
    // A script may have added these since the graph was ready.
    List<String> steps = TaskTraits.stepsWithin(task);
    facts.withAll("afterTests", steps);
    facts.withAll("leftOut", replays ? Collections.emptyList() : steps);
    if (replays) {
      facts.with("replays", true);
    }
    if (roles.tests.size() == 1) {
      facts.with("onlyTests", true);
    }
  }

  private void report(Test task, Message facts) {
    if (pause == null) {
      Answer.write(facts);
    } else if (all) {
      pause.replay(task, facts);
      return;
    } else {
      pause.await(facts);
    }
    throw new StopExecutionException();
  }

  private void afterTask(Task task) {
    TaskState state = task.getState();
    if (pause != null && state.getFailure() != null) {
      boolean step = roles.following.contains(task) || pause.hasReplayed(task);
      String otherwise = step ? "failedStep" : "failedTask";
      Answer.write(pause.hasFailedTests(task) ? "failedTests" : otherwise, TaskTraits.nameOf(task));
    } else if (pause == null
        && task.getEnabled()
        && state.getFailure() == null
        && (!state.getSkipped() || state.getUpToDate() || state.getNoSource())) {
      Answer.write(facts -> BuildInputs.read(task, facts));
    }
  }
}
