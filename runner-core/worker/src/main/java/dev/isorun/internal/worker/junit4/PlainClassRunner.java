package dev.isorun.internal.worker.junit4;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.junit.runner.Description;
import org.junit.runner.Runner;
import org.junit.runner.notification.RunNotifier;
import org.junit.runners.ParentRunner;
import org.junit.runners.model.InitializationError;
import org.junit.runners.model.Statement;

/**
 * Runs each {@code public void testX()} of a class that uses no framework between the class's
 * {@code setUp} and {@code tearDown}, as Surefire's JUnit 3 provider does.
 */
final class PlainClassRunner extends ParentRunner<Method> {
  private final Class<?> type;

  private PlainClassRunner(Class<?> type) throws InitializationError {
    // JUnit would refuse a class with several constructors.
    super(Object.class);
    this.type = type;
  }

  /** Null if the class has no such method, or belongs to a framework. */
  static @Nullable Runner of(Class<?> type) {
    if (junit.framework.Test.class.isAssignableFrom(type)
        || Arrays.stream(type.getConstructors()).noneMatch(c -> c.getParameterCount() == 0)
        || Arrays.stream(type.getMethods()).noneMatch(PlainClassRunner::isTest)) {
      return null;
    }
    try {
      return new PlainClassRunner(type);
    } catch (InitializationError e) {
      throw new IllegalStateException(e);
    }
  }

  private static boolean isTest(Method method) {
    return method.getName().startsWith("test")
        && !Modifier.isStatic(method.getModifiers())
        && method.getReturnType() == void.class
        && method.getParameterCount() == 0
        && Arrays.stream(method.getAnnotations())
            .noneMatch(annotation -> annotation.annotationType().getName().startsWith("org.junit"));
  }

  @Override
  protected String getName() {
    return type.getName();
  }

  @Override
  protected List<Method> getChildren() {
    return Arrays.stream(type.getMethods())
        .filter(PlainClassRunner::isTest)
        .sorted(Comparator.comparing(Method::getName))
        .collect(Collectors.toList());
  }

  @Override
  protected Description describeChild(Method test) {
    return Description.createTestDescription(type, test.getName());
  }

  @Override
  protected void runChild(Method test, RunNotifier notifier) {
    Statement body =
        new Statement() {
          @Override
          public void evaluate() throws Throwable {
            try {
              invoke(test);
            } catch (InvocationTargetException e) {
              throw e.getTargetException();
            }
          }
        };
    runLeaf(body, describeChild(test), notifier);
  }

  private void invoke(Method test) throws ReflectiveOperationException {
    Object instance = type.getConstructor().newInstance();
    invokeIfPresent(instance, "setUp");
    try {
      test.invoke(instance);
    } finally {
      invokeIfPresent(instance, "tearDown");
    }
  }

  private void invokeIfPresent(Object instance, String name) throws ReflectiveOperationException {
    for (Method method : type.getMethods()) {
      if (method.getName().equals(name) && method.getParameterCount() == 0) {
        method.invoke(instance);
      }
    }
  }
}
