package dev.isorun.internal.gradle;

import dev.isorun.internal.embedded.IsorunProcess;
import dev.isorun.internal.gradle.task.Executers;
import dev.isorun.internal.gradle.task.Internals;
import dev.isorun.internal.gradle.task.ResultReplay;
import dev.isorun.internal.gradle.task.TestTaskReader;
import dev.isorun.internal.worker.protocol.Message;
import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.gradle.api.GradleException;
import org.gradle.api.internal.tasks.testing.JvmTestExecutionSpec;
import org.gradle.api.internal.tasks.testing.TestExecuter;
import org.gradle.api.internal.tasks.testing.TestResultProcessor;
import org.gradle.api.tasks.testing.Test;
import org.gradle.initialization.BuildCancellationToken;
import org.gradle.internal.scopeids.id.BuildInvocationScopeId;
import org.gradle.internal.service.ServiceRegistry;
import org.jspecify.annotations.Nullable;

/**
 * Runs a task's tests through isorun, and reports their results to Gradle. The configuration cache
 * stores it with its task, so it holds no project.
 */
final class IsorunExecuter implements TestExecuter<JvmTestExecutionSpec> {
  private final Test task;
  private final File rootDirectory;
  private final File projectDirectory;
  private final Map<String, String> options;
  private final List<String> buildArguments;

  /** Gradle's own executer, once the task is left to it. */
  private volatile @Nullable TestExecuter<JvmTestExecutionSpec> ofGradle;

  /** {@code options} are the user's -Disorun.* and -Pisorun.*, without that prefix. */
  IsorunExecuter(Test task, Map<String, String> options, List<String> buildArguments) {
    this.task = task;
    this.rootDirectory = task.getProject().getRootDir();
    this.projectDirectory = task.getProject().getProjectDir();
    this.options = options;
    this.buildArguments = buildArguments;
  }

  @Override
  public void execute(JvmTestExecutionSpec spec, TestResultProcessor processor) {
    if (ofGradle != null) {
      ofGradle.execute(spec, processor);
      return;
    }
    ResultReplay results = new ResultReplay(task, processor);
    String declined = run(spec, results);
    if (declined != null) {
      task.getLogger().warn("isorun leaves " + task.getPath() + " to Gradle: " + declined);
      // test-retry may have wrapped this executer, and expects to find its own afterwards.
      TestExecuter<JvmTestExecutionSpec> current = Executers.of(task);
      Executers.set(task, null);
      ofGradle = Executers.of(task);
      Executers.set(task, current);
      ofGradle.execute(spec, results.forGradle());
    }
  }

  /** Gradle asks for this at the first failure it sees, when isorun has already stopped. */
  @Override
  public void stopNow() {
    if (ofGradle != null) {
      ofGradle.stopNow();
    }
  }

  /** Returns why isorun cannot run the task, or null once it has. */
  private @Nullable String run(JvmTestExecutionSpec spec, ResultReplay results) {
    Message facts = new Message("facts");
    BuildCancellationToken cancellation;
    try {
      TestTaskReader reader = new TestTaskReader(task, spec, facts);
      reader.read(projectDirectory);
      addOptions(facts, reader.isRetry(), results.isRetried());
      ServiceRegistry services = (ServiceRegistry) Internals.get(task, "getServices");
      facts.with("buildId", services.get(BuildInvocationScopeId.class).getId());
      cancellation = services.get(BuildCancellationToken.class);
      ResultReplay.check(task);
    } catch (RuntimeException | LinkageError e) {
      return Internals.differ(e);
    }
    try (IsorunProcess isorun = new IsorunProcess(rootDirectory)) {
      Runnable cancel = isorun::cancel;
      cancellation.addCallback(cancel);
      results.startRun();
      try {
        isorun.run(facts, task.getLogger()::lifecycle);
      } catch (IOException e) {
        // The task's timeout interrupts this thread. The tests that had ended are reported.
        if (isorun.answer().isFile() && Thread.interrupted()) {
          results.replay(isorun.answer(), null);
        }
        results.endRun();
        throw new GradleException(String.valueOf(e.getMessage()));
      } finally {
        cancellation.removeCallback(cancel);
      }
      if (isorun.declined() == null) {
        report(isorun, results);
      }
      return isorun.declined();
    }
  }

  private void addOptions(Message facts, boolean retry, boolean retried) {
    facts.with("failIfNoSpecifiedTests", task.getFilter().isFailOnNoMatchingTests());
    facts.withPair("option", "task", task.getPath());
    Map<String, String> given = new TreeMap<>(options);
    if (retry) {
      // The tests to retry are all of this shard, and must not be shared out again.
      given.put("shard", "1/1");
    }
    given.forEach((name, value) -> facts.withPair("option", name, value));
    buildArguments.forEach(argument -> facts.withPair("option", "build-arg", argument));
    // A retry that passes would make a success of a task whose other tests never ran.
    if (task.getFailFast() && !retried) {
      facts.withPair("defaultOption", "fail-fast", true);
    }
    // Like Gradle, show passing tests only when asked to.
    boolean verbose = task.getLogger().isInfoEnabled() || options.containsKey("verbose");
    if (!verbose) {
      facts.withPair("defaultOption", "quiet", true);
    }
  }

  private void report(IsorunProcess isorun, ResultReplay results) {
    String unforgivable = isorun.unforgivable();
    String otherFailure = null;
    if (isorun.failed() == 0 && (unforgivable != null || !isorun.passed())) {
      otherFailure =
          unforgivable == null ? "the run did not pass: see isorun's output" : unforgivable;
    }
    results.replay(isorun.answer(), otherFailure);
    if (results.isRetried()) {
      for (String reason : Arrays.asList(unforgivable, otherFailure, results.beyondRetries())) {
        if (reason != null) {
          throw new GradleException(reason);
        }
      }
    } else if (unforgivable != null) {
      // A failed test then fails the task, and unlike an exception lets Gradle 8 write its reports.
      task.setIgnoreFailures(false);
      task.getLogger().error(unforgivable);
    }
  }
}
