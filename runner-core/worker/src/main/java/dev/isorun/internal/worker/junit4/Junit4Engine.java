package dev.isorun.internal.worker.junit4;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.EngineDiscoveryRequest;
import org.junit.platform.engine.EngineExecutionListener;
import org.junit.platform.engine.ExecutionRequest;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestEngine;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.discovery.ClassSelector;
import org.junit.platform.engine.support.descriptor.EngineDescriptor;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;

/**
 * Runs classes with JUnit 4 itself, as Surefire's older providers and Gradle's {@code useJUnit()}
 * do, where the Vintage engine would pass over them: those that are not public, those that use the
 * {@code JUnitPlatform} runner, a suite's {@link TestlessMembers}, and the plain classes of the
 * JUnit 3 provider.
 */
public final class Junit4Engine implements TestEngine {
  public static final String ID = "isorun-junit4";

  private final boolean plainClasses;

  /** With {@code plainClasses} it takes only those, as Surefire's JUnit 3 provider would. */
  public Junit4Engine(boolean plainClasses) {
    this.plainClasses = plainClasses;
  }

  @Override
  public String getId() {
    return ID;
  }

  @Override
  public TestDescriptor discover(EngineDiscoveryRequest request, UniqueId uniqueId) {
    EngineDescriptor root = new EngineDescriptor(uniqueId, "JUnit 4");
    for (ClassSelector selector : request.getSelectorsByType(ClassSelector.class)) {
      Class<?> type = selector.getJavaClass();
      Runner runner = runnerFor(type);
      if (runner != null) {
        root.addChild(Junit4Descriptor.ofClass(uniqueId, type, runner));
      }
    }
    return root;
  }

  private @Nullable Runner runnerFor(Class<?> type) {
    int modifiers = type.getModifiers();
    if (Modifier.isAbstract(modifiers) || (type.isMemberClass() && !Modifier.isStatic(modifiers))) {
      return null;
    }
    if (plainClasses) {
      return PlainClassRunner.of(type);
    }
    RunWith runWith = type.getAnnotation(RunWith.class);
    boolean passedOver =
        Modifier.isPublic(modifiers)
            ? runWith != null && runWith.value().getSimpleName().equals("JUnitPlatform")
            : runWith != null || hasTests(type);
    return passedOver ? Request.aClass(type).getRunner() : TestlessMembers.of(type);
  }

  static boolean hasTests(Class<?> type) {
    for (Class<?> at = type; at != null; at = at.getSuperclass()) {
      for (Method method : at.getDeclaredMethods()) {
        if (method.isAnnotationPresent(org.junit.Test.class)) {
          return true;
        }
      }
    }
    return junit.framework.Test.class.isAssignableFrom(type);
  }

  @Override
  public void execute(ExecutionRequest request) {
    EngineExecutionListener listener = request.getEngineExecutionListener();
    TestDescriptor root = request.getRootTestDescriptor();
    listener.executionStarted(root);
    for (TestDescriptor child : root.getChildren()) {
      Junit4Descriptor top = (Junit4Descriptor) child;
      Junit4Events events = new Junit4Events(top, listener);
      Filter remaining =
          new Filter() {
            @Override
            public boolean shouldRun(Description description) {
              return events.isPlanned(description);
            }

            @Override
            public String describe() {
              return "the tests of this fork";
            }
          };
      JUnitCore core = new JUnitCore();
      core.addListener(events);
      listener.executionStarted(top);
      core.run(Request.runner(top.runner()).filterWith(remaining));
      events.finishClass();
    }
    listener.executionFinished(root, TestExecutionResult.successful());
  }
}
