package dev.isorun.internal.worker.clone.setup;

import dev.isorun.internal.worker.clone.Internals;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.support.hierarchical.EngineExecutionContext;
import org.junit.platform.engine.support.hierarchical.Node;

/**
 * Has Jupiter make an instance of a test class in its own way, constructor and extensions in their
 * order, and keeps that for whichever test is chosen afterwards.
 */
final class FirstInstance implements InvocationHandler {
  private final Object classContext;
  private Object context;
  private @Nullable Object provider;
  private @Nullable Object instances;
  private @Nullable Throwable failure;
  private boolean making;

  /** {@code classContext} is the engine's, after the class's set-up. */
  FirstInstance(Object classContext) {
    this.classContext = classContext;
    this.context = classContext;
  }

  /** Returns why there can be no instance that suits each test, or null once it is made. */
  @Nullable String make(Class<?> testClass, TestDescriptor own, Collection<TestDescriptor> tests)
      throws Exception {
    TestDescriptor plain =
        Stream.concat(Stream.of(own), tests.stream())
            .filter(test -> test.getUniqueId().toString().matches("(?s).*/\\[method:[^/]*"))
            .findFirst()
            .orElse(null);
    if (plain == null) {
      return "its class has no plain test method to start it with";
    }
    try {
      String objection = MethodDependence.find(testClass, classContext);
      if (objection != null) {
        return objection;
      }
      Method getProvider = classContext.getClass().getMethod("getTestInstancesProvider");
      Class<?> role = getProvider.getReturnType();
      provider = getProvider.invoke(classContext);
      Object builder = classContext.getClass().getMethod("extend").invoke(classContext);
      builder
          .getClass()
          .getMethod("withTestInstancesProvider", role)
          .invoke(
              builder, Proxy.newProxyInstance(role.getClassLoader(), new Class<?>[] {role}, this));
      context = builder.getClass().getMethod("build").invoke(builder);
    } catch (ReflectiveOperationException e) {
      return "this release of Jupiter is not known (" + e + ")";
    }
    @SuppressWarnings("unchecked") // The context is its own engine's.
    Node<EngineExecutionContext> node = (Node<EngineExecutionContext>) plain;
    making = true;
    try {
      node.prepare((EngineExecutionContext) context);
    } finally {
      making = false;
    }
    return null;
  }

  boolean hasFailed() {
    return failure != null;
  }

  /** The class's context, in which the first test to ask gets the instance, or the failure. */
  Object context() {
    return context;
  }

  @Override
  public Object invoke(Object proxy, Method method, Object @Nullable [] args) throws Throwable {
    Object kept = instances;
    Throwable thrown = failure;
    instances = null;
    failure = null;
    if (thrown != null) {
      throw thrown;
    }
    try {
      Object made =
          kept != null ? kept : Internals.call(Objects.requireNonNull(provider), method, args);
      instances = making ? made : null;
      return made;
    } catch (Throwable e) {
      failure = making ? e : null;
      throw e;
    }
  }
}
