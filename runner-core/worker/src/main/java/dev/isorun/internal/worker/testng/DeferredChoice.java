package dev.isorun.internal.worker.testng;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.testng.IClassListener;
import org.testng.IMethodInstance;
import org.testng.ITestClass;
import org.testng.ITestNGMethod;
import org.testng.ITestResult;
import org.testng.TestListenerAdapter;

/**
 * Lets another test of the class take the place of this process's own, once the class is set up.
 * TestNG is given all methods of the class, of which only one at a time has any invocations.
 */
final class DeferredChoice extends TestListenerAdapter implements IClassListener {
  private final TestNgTest own;
  private final TestNgEngine.Chooser chooser;
  private final TestNgEvents events;

  /** By the position of their tests. */
  private final Map<String, ITestNGMethod> methods = new HashMap<>();

  private final Map<String, Integer> invocationCounts = new HashMap<>();
  private final Set<String> setUpToCome = new HashSet<>();

  DeferredChoice(TestNgTest own, TestNgEngine.Chooser chooser, TestNgEvents events) {
    this.own = own;
    this.chooser = chooser;
    this.events = events;
  }

  /**
   * The methods to give TestNG.
   *
   * @param alone those that it would get if the set-up were not shared
   */
  List<IMethodInstance> widen(
      List<IMethodInstance> alone, List<IMethodInstance> offered, Dependencies dependencies) {
    if (alone.isEmpty()) {
      return alone;
    }
    Object instance = alone.get(0).getInstance();
    List<IMethodInstance> all = new ArrayList<>(offered);
    all.removeIf(other -> other.getInstance() != instance);
    String objection = alone.size() > 1 ? "its tests depend on others" : null;
    for (int i = 0; objection == null && i < all.size(); i++) {
      objection = objectionTo(all.get(i).getMethod(), dependencies);
    }
    if (objection != null) {
      chooser.decline(objection);
      return alone;
    }
    for (IMethodInstance one : all) {
      String position = TestNgTest.positionOf(one.getMethod(), own.xmlTest);
      methods.put(position, one.getMethod());
      invocationCounts.put(position, one.getMethod().getInvocationCount());
    }
    enableOnly(own);
    return all;
  }

  private static @Nullable String objectionTo(ITestNGMethod method, Dependencies dependencies) {
    if (!dependencies.of(method).isEmpty()) {
      return "its tests depend on others";
    }
    // TestNG invokes these whatever their count.
    if (method.getThreadPoolSize() > 1 || method.getInvocationTimeOut() > 0) {
      return method.getMethodName() + " has a threadPoolSize or an invocationTimeOut";
    }
    // Its @AfterGroups methods would wait for the tests that do not run.
    return method.getGroups().length > 0 && method.getTestClass().getAfterGroupsMethods().length > 0
        ? "it has an @AfterGroups method"
        : null;
  }

  private void enableOnly(TestNgTest test) {
    invocationCounts.forEach(
        (position, count) ->
            Objects.requireNonNull(methods.get(position))
                .setInvocationCount(position.equals(test.position()) ? count : 0));
  }

  @Override
  public void onBeforeClass(ITestClass testClass) {
    Arrays.stream(testClass.getBeforeClassMethods())
        .filter(ITestNGMethod::getEnabled)
        .forEach(method -> setUpToCome.add(method.getQualifiedName()));
    chooseIfSetUp(testClass.getRealClass());
  }

  @Override
  public void onAfterClass(ITestClass testClass) {}

  @Override
  public void onConfigurationSuccess(ITestResult result) {
    if (setUpToCome.remove(result.getMethod().getQualifiedName())) {
      chooseIfSetUp(result.getTestClass().getRealClass());
    }
  }

  private void chooseIfSetUp(Class<?> testClass) {
    if (setUpToCome.isEmpty() && !methods.isEmpty()) {
      TestNgTest chosen = TestNgTest.of(chooser.afterSetUp(testClass));
      ITestNGMethod method = methods.get(chosen.position());
      if (!chosen.equals(own)) {
        events.replace(own, chosen, Objects.requireNonNull(method, chosen.position()));
        enableOnly(chosen);
      }
      methods.clear();
    }
  }
}
