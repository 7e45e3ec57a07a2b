package dev.isorun.internal.api;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.worker.TestApi;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.platform.engine.ConfigurationParameters;
import org.junit.platform.engine.EngineDiscoveryRequest;
import org.junit.platform.engine.EngineExecutionListener;
import org.junit.platform.engine.ExecutionRequest;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestEngine;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.support.descriptor.EngineDescriptor;
import org.opentest4j.TestAbortedException;

/**
 * Forks the API's tests under Surefire, Gradle or an IDE. Inside a fork it only runs the bodies of
 * {@link TestConfigs}, and leaves the annotated methods to Jupiter.
 */
public final class ForkingEngine implements TestEngine {
  public ForkingEngine() {}

  static boolean isForked(ConfigurationParameters parameters) {
    return parameters.get(TestApi.FORKED).isPresent();
  }

  @Override
  public String getId() {
    return TestApi.ENGINE;
  }

  @Override
  public TestDescriptor discover(EngineDiscoveryRequest request, UniqueId id) {
    boolean forked = isForked(request.getConfigurationParameters());
    TestDescriptor root = new EngineDescriptor(id, "isorun");
    ConfigTests.addTo(root, request, forked);
    if (!forked) {
      JupiterTests.addTo(root, request);
    }
    return root;
  }

  @Override
  public void execute(ExecutionRequest request) {
    EngineExecutionListener listener = request.getEngineExecutionListener();
    TestDescriptor root = request.getRootTestDescriptor();
    if (isForked(request.getConfigurationParameters()) || root.getChildren().isEmpty()) {
      visit(root, listener, node -> runHere(node, listener));
      return;
    }
    try (Forker forker = new Forker(junitParameters(request.getConfigurationParameters()))) {
      visit(root, listener, new Relay(forker, listener)::run);
    }
  }

  private static Map<String, String> junitParameters(ConfigurationParameters parameters) {
    Map<String, String> copy = new HashMap<>();
    try {
      for (String key : parameters.keySet()) {
        // The fork has the system properties anyway, and the test's own have to win.
        parameters
            .get(key)
            .filter(value -> !value.equals(System.getProperty(key)))
            .ifPresent(value -> copy.put(key, value));
      }
    } catch (NoSuchMethodError e) {
      // Before JUnit 5.9 they cannot be listed; the fork still reads junit-platform.properties.
    }
    return copy;
  }

  private static void visit(
      TestDescriptor test, EngineExecutionListener listener, Consumer<ForkedNode> run) {
    if (test instanceof ForkedNode node && node.disabled != null) {
      listener.executionSkipped(node, node.disabled);
    } else if (test instanceof ForkedNode node && node.inFork != null) {
      run.accept(node);
    } else {
      listener.executionStarted(test);
      List.copyOf(test.getChildren()).forEach(child -> visit(child, listener, run));
      listener.executionFinished(test, TestExecutionResult.successful());
    }
  }

  private static void runHere(ForkedNode node, EngineExecutionListener listener) {
    listener.executionStarted(node);
    TestExecutionResult result = TestExecutionResult.successful();
    try {
      ConfigParts.run(requireNonNull(node.body));
    } catch (TestAbortedException e) {
      result = TestExecutionResult.aborted(e);
    } catch (OutOfMemoryError e) {
      throw e;
    } catch (Throwable e) {
      result = TestExecutionResult.failed(e);
    }
    listener.executionFinished(node, result);
  }
}
