package dev.isorun.internal.worker.testng;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.EngineExecutionListener;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestExecutionResult;
import org.testng.IClassListener;
import org.testng.ITestClass;
import org.testng.ITestContext;
import org.testng.ITestNGMethod;
import org.testng.ITestResult;
import org.testng.TestListenerAdapter;

/**
 * Reports TestNG's results to the Platform. One class is open at a time: if TestNG comes back to a
 * class, it is started again. A failed set-up method fails its class, or the engine if it serves
 * more than one class.
 */
final class TestNgEvents extends TestListenerAdapter implements IClassListener {
  /** A test that is to be reported. */
  private static final class Expected {
    final TestNgTest test;
    final Set<ITestNGMethod> dependencies;
    int invocations;

    Expected(TestNgTest test, Set<ITestNGMethod> dependencies) {
      this.test = test;
      this.dependencies = dependencies;
    }
  }

  private final EngineExecutionListener listener;
  private final Failures suiteFailures;
  private final Failures classFailures = new Failures();

  /** By their position in the current {@code <test>}: TestNG copies a method to repeat it. */
  private final Map<String, Expected> expected = new LinkedHashMap<>();

  private final Map<String, ITestResult> failedDependencies = new HashMap<>();
  private final Map<ITestResult, TestDescriptor> running = new IdentityHashMap<>();
  private @Nullable TestDescriptor openClass;
  private @Nullable TestDescriptor openMethod;

  TestNgEvents(EngineExecutionListener listener, Failures suiteFailures) {
    this.listener = listener;
    this.suiteFailures = suiteFailures;
  }

  synchronized void expect(TestNgTest test, ITestNGMethod method, Set<ITestNGMethod> dependencies) {
    expected.put(keyOf(method), new Expected(test, dependencies));
  }

  /** Expects another test of the same class, which has no dependencies, instead. */
  synchronized void replace(TestNgTest test, TestNgTest other, ITestNGMethod ofOther) {
    expected.values().removeIf(one -> one.test == test);
    test.getParent().ifPresent(owner -> owner.addChild(other));
    listener.dynamicTestRegistered(other);
    expect(other, ofOther, Collections.emptySet());
  }

  private static String keyOf(ITestNGMethod method) {
    return TestNgTest.positionOf(method, 0);
  }

  @Override
  public synchronized void onBeforeClass(ITestClass testClass) {
    openClassOf(testClass.getRealClass());
  }

  @Override
  public void onAfterClass(ITestClass testClass) {}

  private boolean openClassOf(Class<?> type) {
    for (Expected one : expected.values()) {
      if (one.test.className.equals(type.getName())) {
        open(one.test.getParent().orElse(null), one.test == openMethod ? openMethod : null);
        return true;
      }
    }
    return false;
  }

  /** Finishes the open class and repeated method, where they are not these, and starts these. */
  private void open(@Nullable TestDescriptor owner, @Nullable TestDescriptor repeated) {
    if (openMethod != null && openMethod != repeated) {
      listener.executionFinished(openMethod, TestExecutionResult.successful());
    }
    if (openClass != null && openClass != owner) {
      listener.executionFinished(openClass, classFailures.take());
    }
    if (owner != null && openClass != owner) {
      listener.executionStarted(owner);
    }
    if (repeated != null && openMethod != repeated) {
      listener.executionStarted(repeated);
    }
    openClass = owner;
    openMethod = repeated;
  }

  @Override
  public synchronized void onTestStart(ITestResult result) {
    Expected one = expected.get(keyOf(result.getMethod()));
    if (one == null || running.containsKey(result)) {
      return;
    }
    boolean repeated = one.test.mayRegisterTests();
    open(one.test.getParent().orElse(null), repeated ? one.test : null);
    TestDescriptor started = one.test;
    if (repeated) {
      started =
          TestNgEngine.node(
              one.test.getUniqueId().append("invocation", "" + one.invocations),
              displayName(one.invocations, result),
              one.test.getSource().orElse(null),
              TestDescriptor.Type.TEST);
      one.test.addChild(started);
      listener.dynamicTestRegistered(started);
    }
    one.invocations++;
    running.put(result, started);
    listener.executionStarted(started);
  }

  private static String displayName(int index, ITestResult result) {
    return Arrays.stream(result.getParameters())
        .map(String::valueOf)
        .collect(Collectors.joining(", ", "[" + index + "] ", ""))
        .trim();
  }

  @Override
  public void onTestSuccess(ITestResult result) {
    finish(result, TestExecutionResult.successful());
  }

  @Override
  public void onTestFailedButWithinSuccessPercentage(ITestResult result) {
    onTestSuccess(result);
  }

  @Override
  public synchronized void onTestFailure(ITestResult result) {
    if (!expected.containsKey(keyOf(result.getMethod()))) {
      failedDependencies.put(keyOf(result.getMethod()), result);
    }
    finish(result, TestExecutionResult.failed(result.getThrowable()));
  }

  @Override
  public synchronized void onTestSkipped(ITestResult result) {
    Expected one = expected.get(keyOf(result.getMethod()));
    TestExecutionResult outcome = TestExecutionResult.aborted(result.getThrowable());
    // A dependency that was not selected has no result of its own, so its failure is shown here.
    for (ITestNGMethod first :
        one == null ? Collections.<ITestNGMethod>emptySet() : one.dependencies) {
      ITestResult failed = failedDependencies.get(keyOf(first));
      if (failed != null) {
        String name = TestNgTest.classOf(first) + "#" + first.getMethodName();
        outcome =
            TestExecutionResult.failed(
                new AssertionError(
                    "it depends on " + name + ", which failed", failed.getThrowable()));
      }
    }
    finish(result, outcome);
  }

  private synchronized void finish(ITestResult result, TestExecutionResult outcome) {
    // TestNG does not start a test that it skips, and some releases end one with a new result.
    if (!running.containsKey(result)) {
      for (ITestResult other : new ArrayList<>(running.keySet())) {
        if (running.size() == 1 && keyOf(other.getMethod()).equals(keyOf(result.getMethod()))) {
          running.put(result, running.remove(other));
        }
      }
      onTestStart(result);
    }
    TestDescriptor test = running.remove(result);
    if (test != null) {
      listener.executionFinished(test, outcome);
    }
  }

  @Override
  public synchronized void onConfigurationFailure(ITestResult result) {
    ITestNGMethod method = result.getMethod();
    boolean ofClass =
        method.isBeforeClassConfiguration()
            || method.isAfterClassConfiguration()
            || method.isBeforeMethodConfiguration()
            || method.isAfterMethodConfiguration();
    Class<?> type = result.getTestClass().getRealClass();
    boolean open = openClass != null && openClass.getDisplayName().equals(type.getName());
    (ofClass && (open || openClassOf(type)) ? classFailures : suiteFailures)
        .add(result.getThrowable());
  }

  /** The end of a {@code <test>}. */
  @Override
  public synchronized void onFinish(ITestContext context) {
    finish(true);
  }

  /** {@code complete} is false if TestNG gave up, so that it may not have reached every test. */
  synchronized void finish(boolean complete) {
    for (Expected one : expected.values()) {
      if (complete && one.invocations == 0) {
        open(one.test.getParent().orElse(null), null);
        listener.executionSkipped(one.test, "TestNG did not invoke it: it has no data to run with");
      }
    }
    open(null, null);
    expected.clear();
    failedDependencies.clear();
  }
}
