package dev.isorun.internal.gradle.probe;

import static java.nio.file.StandardOpenOption.WRITE;

import dev.isorun.internal.gradle.task.Executers;
import dev.isorun.internal.gradle.task.ResultReplay;
import dev.isorun.internal.worker.protocol.Message;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.Set;
import java.util.UUID;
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
  private static final long POLL_MILLIS = 50;

  private final File directory;
  private final Set<Task> replayed = ConcurrentHashMap.newKeySet();

  /** The tasks that fail only because one of their tests has. */
  private final Set<Task> withFailedTests = ConcurrentHashMap.newKeySet();

  private Pause(File directory) {
    this.directory = directory;
  }

  /** Null unless the runner wants the build to pause. */
  static @Nullable Pause requested() {
    String directory = System.getenv("ISORUN_PROBE_PAUSE");
    return directory == null || directory.isEmpty() ? null : new Pause(new File(directory));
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

  /** False once the runner has stopped, however it did. One JVM cannot try a lock twice at once. */
  synchronized boolean isWanted() {
    try (FileChannel lock = FileChannel.open(new File(directory, "lock").toPath(), WRITE)) {
      return lock.tryLock() == null;
    } catch (IOException gone) {
      return false;
    }
  }

  /** Returns the runner's answer once it has run the tests, or null if it wants no more. */
  @Nullable File await(Message task) {
    File ticket = new File(directory, UUID.randomUUID().toString());
    Answer.write(task.with("ticket", ticket));
    while (!ticket.exists()) {
      if (!isWanted()) {
        Answer.write("abandoned", true);
        return null;
      }
      try {
        Thread.sleep(POLL_MILLIS);
      } catch (InterruptedException e) {
        throw UncheckedException.throwAsUncheckedException(e);
      }
    }
    return ticket;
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
