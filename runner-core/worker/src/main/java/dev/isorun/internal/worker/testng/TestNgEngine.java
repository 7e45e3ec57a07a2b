package dev.isorun.internal.worker.testng;

import dev.isorun.internal.worker.buildtool.BuildSettings;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.EngineDiscoveryRequest;
import org.junit.platform.engine.EngineExecutionListener;
import org.junit.platform.engine.ExecutionRequest;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestEngine;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.discovery.UniqueIdSelector;
import org.junit.platform.engine.support.descriptor.AbstractTestDescriptor;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.EngineDescriptor;

/**
 * Runs the tests that {@link TestNgDiscovery} found, selected by their unique ids. It stands in for
 * JUnit's {@code testng-engine}, which has no suite files and runs only methods by their names.
 */
public final class TestNgEngine implements TestEngine {
  public static final String ID = "testng";

  /** A parameter that makes tests run in the order of their selectors, whatever their priority. */
  public static final String KEEP_ORDER = "isorun.testng.keepOrder";

  /** Chooses which test of a class runs, once the class is set up. */
  public interface Chooser {
    UniqueId afterSetUp(Class<?> testClass);

    /** Is called instead if no other test can take the place of the selected one. */
    void decline(String reason);
  }

  private final BuildSettings build;

  public TestNgEngine(BuildSettings build) {
    this.build = build;
  }

  /** If this is a test, the chooser may replace it. It has to be the only one that is selected. */
  public static void deferChoice(TestDescriptor selected, Chooser chooser) {
    if (selected instanceof TestNgTest) {
      ((TestNgTest) selected).chooser = chooser;
    }
  }

  /** The method of a test or of one of its invocations. */
  public static TestSource sourceOf(UniqueId test) {
    return TestNgTest.of(test).getSource().orElseThrow(IllegalArgumentException::new);
  }

  /** What tells a test from others of its method, if there are any, and then its invocation. */
  public static List<Integer> indicesOf(UniqueId test) {
    List<Integer> indices = new ArrayList<>();
    int ordinal = TestNgTest.of(test).ordinal();
    if (ordinal > 0) {
      indices.add(ordinal);
    }
    if (test.getSegments().size() > 3) {
      indices.add(Integer.parseInt(test.getSegments().get(3).getValue()) + 1);
    }
    return indices;
  }

  @Override
  public String getId() {
    return ID;
  }

  @Override
  public TestDescriptor discover(EngineDiscoveryRequest request, UniqueId uniqueId) {
    EngineDescriptor root = new EngineDescriptor(uniqueId, "TestNG");
    for (UniqueIdSelector selector : request.getSelectorsByType(UniqueIdSelector.class)) {
      if (selector.getUniqueId().getEngineId().orElse("").equals(ID)) {
        addTo(root, TestNgTest.of(selector.getUniqueId()));
      }
    }
    return root;
  }

  /** Puts a test beneath the descriptor of its class. */
  static void addTo(TestDescriptor root, TestNgTest test) {
    UniqueId id = root.getUniqueId().append("class", test.className);
    for (TestDescriptor owner : root.getChildren()) {
      if (owner.getUniqueId().equals(id)) {
        owner.addChild(test);
        return;
      }
    }
    TestDescriptor owner =
        node(id, test.className, ClassSource.from(test.className), TestDescriptor.Type.CONTAINER);
    root.addChild(owner);
    owner.addChild(test);
  }

  static TestDescriptor node(
      UniqueId id, String name, @Nullable TestSource source, TestDescriptor.Type type) {
    return new AbstractTestDescriptor(id, name, source) {
      @Override
      public Type getType() {
        return type;
      }
    };
  }

  @Override
  public void execute(ExecutionRequest request) {
    EngineExecutionListener listener = request.getEngineExecutionListener();
    TestDescriptor root = request.getRootTestDescriptor();
    listener.executionStarted(root);
    Map<Boolean, List<TestNgTest>> byPlace =
        root.getDescendants().stream()
            .filter(TestNgTest.class::isInstance)
            .map(TestNgTest.class::cast)
            .collect(Collectors.partitioningBy(test -> test.xmlTest == TestNgTest.OUTSIDE_SUITE));
    Failures failures = new Failures();
    byPlace.forEach(
        (outsideSuite, tests) -> {
          if (!tests.isEmpty()) {
            new TestNgExecution(build, request, tests, failures).run(outsideSuite);
          }
        });
    listener.executionFinished(root, failures.take());
  }
}
