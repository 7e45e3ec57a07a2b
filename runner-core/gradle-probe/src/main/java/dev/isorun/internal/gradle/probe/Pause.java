package dev.isorun.internal.gradle.probe;

import dev.isorun.internal.gradle.task.Executers;
import dev.isorun.internal.gradle.task.ResultReplay;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.RunnerLink;
import java.io.File;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.gradle.api.Task;
import org.gradle.api.internal.tasks.testing.JvmTestExecutionSpec;
import org.gradle.api.internal.tasks.testing.TestExecuter;
import org.gradle.api.internal.tasks.testing.TestResultProcessor;
import org.gradle.api.tasks.StopExecutionException;
import org.gradle.api.tasks.testing.Test;
import org.gradle.internal.UncheckedException;
import org.jspecify.annotations.Nullable;

/**
 * The probe's side of a build that pauses at each test task: see the runner's {@code PausedBuild}.
 */
final class Pause {
  private final RunnerLink runner;
  private final Set<Task> replayed = ConcurrentHashMap.newKeySet();

  /** The tasks that fail only because one of their tests has. */
  private final Set<Task> withFailedTests = ConcurrentHashMap.newKeySet();

  private Pause(RunnerLink runner) {
    this.runner = runner;
  }

  /** Null unless the runner wants the build to pause. */
  static @Nullable Pause requested() {
    RunnerLink runner = RunnerLink.in(System.getenv("ISORUN_PROBE_PAUSE"));
    return runner == null ? null : new Pause(runner);
  }

  boolean hasReplayed(Task task) {
    return replayed.contains(task);
  }

  boolean hasFailedTests(Task task) {
    return withFailedTests.contains(task);
  }

  boolean anyTestFailed() {
    return !withFailedTests.isEmpty();
  }

  boolean isWanted() {
    return runner.isWanted();
  }

  /** Returns the runner's answer once it has run the tests, or null if it wants no more. */
  @Nullable File await(Message task) {
    Path ticket = runner.newTicket();
    Answer.write(task.with("ticket", ticket));
    try {
      if (runner.await(ticket)) {
        return ticket.toFile();
      }
    } catch (InterruptedException e) {
      throw UncheckedException.throwAsUncheckedException(e);
    }
    Answer.write("abandoned", true);
    return null;
  }

  /**
   * Has the task pause where it would run its tests, so that its listeners, its reports and its
   * doLast see the runner's results.
   */
  void replay(Test task, Message facts) {
    replayed.add(task);
    // The runner has stopped where it had to, and has judged a task without tests.
    task.setFailFast(false);
    TestExecuter<JvmTestExecutionSpec> original = Executers.of(task);
    Executers.set(
        task,
        new TestExecuter<JvmTestExecutionSpec>() {
          @Override
          public void execute(JvmTestExecutionSpec spec, TestResultProcessor processor) {
            // test-retry expects to find its own executer afterwards.
            Executers.set(task, original);
            awaitResults(task, facts, new ResultReplay(task, processor));
          }

          @Override
          public void stopNow() {
            // Only failFast asks for it.
          }
        });
  }

  private void awaitResults(Test task, Message facts, ResultReplay results) {
    results.startRun();
    File answer = await(facts);
    if (answer == null) {
      results.endRun();
      throw new StopExecutionException();
    }
    results.allowNoTests();
    results.replay(answer, null);
    if (results.anyFailed() && !task.getIgnoreFailures()) {
      withFailedTests.add(task);
    }
  }
}
