package dev.isorun.internal.gradle.task;

import dev.isorun.internal.worker.protocol.Message;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.gradle.api.internal.tasks.testing.DefaultTestClassDescriptor;
import org.gradle.api.internal.tasks.testing.DefaultTestDescriptor;
import org.gradle.api.internal.tasks.testing.DefaultTestOutputEvent;
import org.gradle.api.internal.tasks.testing.DefaultTestSuiteDescriptor;
import org.gradle.api.internal.tasks.testing.TestCompleteEvent;
import org.gradle.api.internal.tasks.testing.TestDescriptorInternal;
import org.gradle.api.internal.tasks.testing.TestResultProcessor;
import org.gradle.api.internal.tasks.testing.TestStartEvent;
import org.gradle.api.tasks.testing.Test;
import org.gradle.api.tasks.testing.TestFailure;
import org.gradle.api.tasks.testing.TestOutputEvent;
import org.gradle.api.tasks.testing.TestResult;
import org.gradle.api.tasks.testing.junitplatform.JUnitPlatformOptions;
import org.gradle.api.tasks.testing.testng.TestNGOptions;
import org.jspecify.annotations.Nullable;

/**
 * Replays the runner's answer as the events of a test worker, for Gradle's listeners, its reports
 * and its verdict.
 */
public final class ResultReplay {
  /** Absent before Gradle 7.6, where a failure is the exception itself. */
  private static final Optional<Class<?>> FAILURES =
      Internals.findType(Test.class, Internals.TESTING + "DefaultTestFailure");

  private static final String FAILED_ASSUMPTION = "fromTestAssumptionFailure";

  private final Test task;
  private final TestResultProcessor results;
  private final String root;

  /** The suites and the test that have started and not ended, outermost first. */
  private final List<TestDescriptorInternal> open = new ArrayList<>();

  /** The test that has started, whose output follows its line. */
  private @Nullable Message running;

  private long time = System.currentTimeMillis();
  private int nextId;
  private int classLevel;
  private @Nullable String beyondRetries;
  private boolean anyFailed;

  public ResultReplay(Test task, TestResultProcessor results) {
    this.task = task;
    this.results = results;
    this.root = task.getPath();
  }

  /** Throws if this release of Gradle has other events, so that it is known before a test runs. */
  public static void check(Test task) {
    TestResultProcessor nobody =
        Internals.implement(TestResultProcessor.class, (proxy, method, arguments) -> null);
    ResultReplay trial = new ResultReplay(task, nobody);
    trial.begin();
    trial.report(failureOfRun("a trial", "Suite", "series()"));
    trial.output("StdOut", "out");
    trial.endRun();
  }

  /** Whether the test-retry plugin hears of the results, and will ask for failed tests again. */
  public boolean isRetried() {
    return results.getClass().getSimpleName().contains("Retry");
  }

  /** After the replay: why the task must fail even if each failed test passes on a retry. */
  public @Nullable String beyondRetries() {
    return beyondRetries;
  }

  /** After the replay: whether a test has failed. */
  public boolean anyFailed() {
    return anyFailed;
  }

  /** Call before the tests run, since a beforeSuite listener may set something up for them. */
  public void startRun() {
    if (open.isEmpty()) {
      start(new DefaultTestSuiteDescriptor(root, "Gradle Test Run " + root));
    }
  }

  /** {@code otherFailure} stands for why the run did not pass, where no test shows that. */
  public void replay(File answer, @Nullable String otherFailure) {
    begin();
    try (Stream<String> lines = Files.lines(answer.toPath())) {
      lines.map(Message::decode).forEachOrdered(this::replay);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (otherFailure != null) {
      report(failureOfRun(otherFailure, "", ""));
    }
    endRun();
  }

  private void replay(Message line) {
    if (line.type().equals("test")) {
      report(line);
    } else if (line.type().startsWith("Std")) {
      output(line.type(), line.get("text"));
    } else if (line.type().equals("notes")) {
      beyondRetries = line.find("beyondRetries");
      if (line.flag("leftToOthers")) {
        allowNoTests();
      }
    }
  }

  /** A line as the runner's {@code GradleAnswer} writes them, for a test that does not exist. */
  private static Message failureOfRun(String why, String suite, String series) {
    return new Message("test")
        .with("suite", suite)
        .with("className", "isorun")
        .with("classDisplayName", "isorun")
        .with("series", series)
        .with("name", "run")
        .with("displayName", "run")
        .with("scope", "")
        .with("verdict", "FAILURE")
        .with("millis", 0)
        .with("message", why)
        .with("trace", "");
  }

  /** A replay does this itself. Call it for a run that has started and will have no results. */
  public void endRun() {
    endTest();
    closeDownTo(0);
  }

  /**
   * Gradle fails a task without tests unless it has a filter that may match none. Unlike
   * failOnNoDiscoveredTests, the filter can still be changed while the task runs.
   */
  public void allowNoTests() {
    task.getFilter().excludeTestsMatching("(what isorun leaves out)");
    task.getFilter().setFailOnNoMatchingTests(false);
  }

  /** What Gradle's own executer is to report to instead, as the run may have started already. */
  public TestResultProcessor forGradle() {
    if (open.isEmpty()) {
      return results;
    }
    return Internals.implement(
        TestResultProcessor.class,
        (proxy, method, arguments) ->
            method.getName().equals("started")
                    && root.equals(((TestDescriptorInternal) arguments[0]).getId())
                ? null
                : Internals.reflect(() -> method.invoke(results, arguments)));
  }

  private void begin() {
    startRun();
    // Gradle's log leaves out the two outermost levels of a test's name.
    start(new DefaultTestSuiteDescriptor(newId(), "isorun"));
    // Its reports expect these two as well.
    if (task.getOptions() instanceof TestNGOptions) {
      TestNGOptions options = (TestNGOptions) task.getOptions();
      start(new DefaultTestSuiteDescriptor(newId(), options.getSuiteName()));
      start(new DefaultTestSuiteDescriptor(newId(), options.getTestName()));
    }
    classLevel = open.size();
  }

  private String newId() {
    return root + "." + nextId++;
  }

  private Object innermostId() {
    return open.get(open.size() - 1).getId();
  }

  private void start(TestDescriptorInternal descriptor) {
    results.started(descriptor, new TestStartEvent(time, open.isEmpty() ? null : innermostId()));
    open.add(descriptor);
  }

  private void closeDownTo(int depth) {
    while (open.size() > depth) {
      results.completed(open.remove(open.size() - 1).getId(), new TestCompleteEvent(time));
    }
  }

  private void report(Message test) {
    endTest();
    String className = test.get("className");
    // Gradle's other frameworks give a class no display name.
    String classDisplayName =
        task.getOptions() instanceof JUnitPlatformOptions
            ? test.get("classDisplayName")
            : className;
    int level = classLevel;
    if (!test.get("suite").isEmpty()) {
      enter(level++, new DefaultTestClassDescriptor(newId(), test.get("suite")));
    }
    enter(level++, new DefaultTestClassDescriptor(newId(), className, classDisplayName));
    if (!test.get("series").isEmpty()) {
      enter(
          level++,
          new DefaultTestSuiteDescriptor(newId(), test.get("series")) {
            @Override
            public String getClassName() {
              return className;
            }
          });
    }
    closeDownTo(level);
    if (!test.get("verdict").equals("EMPTY")) {
      // test-retry makes a filter of the name, and a config or a cell is in no method's name.
      String name = isRetried() ? test.get("name") : test.get("name") + test.get("scope");
      String shown = test.get("displayName") + test.get("scope");
      start(new DefaultTestDescriptor(newId(), className, name, classDisplayName, shown));
      running = test;
    }
  }

  /** Makes this the suite that is open at this level, unless one of its name is already. */
  private void enter(int level, TestDescriptorInternal suite) {
    if (level >= open.size() || !open.get(level).getName().equals(suite.getName())) {
      closeDownTo(level);
      start(suite);
    }
  }

  /** A test worker sends one line at a time, and listeners rely on that. */
  private void output(String stream, String text) {
    if (running != null) {
      TestOutputEvent.Destination destination = TestOutputEvent.Destination.valueOf(stream);
      for (String line : text.split("(?<=\n)")) {
        results.output(innermostId(), new DefaultTestOutputEvent(destination, line));
      }
    }
  }

  private void endTest() {
    Message test = running;
    if (test == null) {
      return;
    }
    running = null;
    Object id = open.remove(open.size() - 1).getId();
    TestResult.ResultType result = TestResult.ResultType.valueOf(test.get("verdict"));
    if (result == TestResult.ResultType.FAILURE) {
      anyFailed = true;
      Throwable thrown = PrintedException.parse(test.get("trace"), test.get("message"));
      if (FAILURES.isPresent()) {
        results.failure(id, TestFailure.fromTestFrameworkFailure(thrown));
      } else {
        Internals.call(results, "failure", id, thrown);
      }
    } else if (result == TestResult.ResultType.SKIPPED
        && !test.get("trace").isEmpty()
        && FAILURES.filter(type -> Internals.has(type, FAILED_ASSUMPTION)).isPresent()) {
      // Only later releases of Gradle report why a test was skipped.
      Throwable thrown = PrintedException.parse(test.get("trace"), test.get("message"));
      results.failure(id, (TestFailure) Internals.get(FAILURES.get(), FAILED_ASSUMPTION, thrown));
    }
    time += test.number("millis");
    results.completed(id, new TestCompleteEvent(time, result));
  }
}
