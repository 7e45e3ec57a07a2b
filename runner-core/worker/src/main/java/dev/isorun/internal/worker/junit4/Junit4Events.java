package dev.isorun.internal.worker.junit4;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.junit.platform.engine.EngineExecutionListener;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.runner.Description;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Reports a JUnit 4 run of one class to the Platform. What no test caused fails the class. */
final class Junit4Events extends RunListener {
  private final Junit4Descriptor top;
  private final EngineExecutionListener listener;

  /** A suite can hold one test twice, with equal descriptions. They are taken in their order. */
  private final Map<Description, Deque<Junit4Descriptor>> waiting = new HashMap<>();

  private final Map<Description, TestExecutionResult> running = new HashMap<>();
  private TestExecutionResult classResult = TestExecutionResult.successful();

  Junit4Events(Junit4Descriptor top, EngineExecutionListener listener) {
    this.top = top;
    this.listener = listener;
    top.accept(
        node -> {
          Junit4Descriptor test = (Junit4Descriptor) node;
          waiting.computeIfAbsent(test.getDescription(), key -> new ArrayDeque<>()).add(test);
        });
  }

  boolean isPlanned(Description description) {
    return waiting.containsKey(description);
  }

  private Deque<Junit4Descriptor> testsOf(Description description) {
    return waiting.getOrDefault(description, new ArrayDeque<>());
  }

  @Override
  public void testStarted(Description description) {
    running.put(description, TestExecutionResult.successful());
    Junit4Descriptor test = testsOf(description).peek();
    if (test != null && test != top) {
      listener.executionStarted(test);
    }
  }

  @Override
  public void testFailure(Failure failure) {
    record(failure.getDescription(), TestExecutionResult.failed(failure.getException()));
  }

  @Override
  public void testAssumptionFailure(Failure failure) {
    record(failure.getDescription(), TestExecutionResult.aborted(failure.getException()));
  }

  private void record(Description description, TestExecutionResult result) {
    TestExecutionResult earlier = running.get(description);
    if (earlier == null || testsOf(description).peek() == top) {
      classResult = worse(classResult, result);
    } else {
      running.put(description, worse(earlier, result));
    }
  }

  private static TestExecutionResult worse(TestExecutionResult first, TestExecutionResult second) {
    return first.getStatus() == TestExecutionResult.Status.FAILED ? first : second;
  }

  @Override
  public void testFinished(Description description) {
    TestExecutionResult result = running.remove(description);
    Junit4Descriptor test = testsOf(description).poll();
    if (test != null && test != top && result != null) {
      listener.executionFinished(test, result);
    } else if (result != null && result.getStatus() == TestExecutionResult.Status.FAILED) {
      // A test that the runner made up as it ran.
      classResult = worse(classResult, result);
    }
  }

  @Override
  public void testIgnored(Description description) {
    Junit4Descriptor ignored = testsOf(description).poll();
    if (ignored != null) {
      ignored.accept(
          node -> {
            if (node.isTest()) {
              listener.executionSkipped(node, "ignored");
            }
          });
    }
  }

  void finishClass() {
    listener.executionFinished(top, classResult);
  }
}
