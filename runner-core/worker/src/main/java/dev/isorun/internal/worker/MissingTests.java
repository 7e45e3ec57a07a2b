package dev.isorun.internal.worker;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.support.descriptor.MethodSource;

/**
 * Finds the methods of a class that are marked as tests and that no engine discovered: because they
 * are private, say, or because the engine of their framework is absent.
 */
final class MissingTests {
  private final boolean testNgRuns;

  private final Set<String> declared = new TreeSet<>();

  /** TestNG, where it runs, is trusted: its groups and suite files leave tests out on purpose. */
  MissingTests(Class<?> type, boolean testNgRuns) {
    this.testNgRuns = testNgRuns;
    try {
      addClass(type, new HashSet<>());
    } catch (LinkageError e) {
      // An engine that needs these methods reports the class as broken.
    }
  }

  private void addClass(Class<?> type, Set<Class<?>> visited) {
    if (Modifier.isAbstract(type.getModifiers()) || !visited.add(type)) {
      return;
    }
    // A method that overrides a test without the annotation is a way to turn the test off.
    Set<String> overridden = new HashSet<>();
    for (Class<?> at = type; at != null && at != Object.class; at = at.getSuperclass()) {
      Method[] methods = at.getDeclaredMethods();
      for (Method method : methods) {
        if (!overridden.contains(method.getName())
            && !method.isSynthetic()
            && isTest(method, type)) {
          declared.add(type.getName() + "#" + method.getName());
        }
      }
      Arrays.stream(methods).forEach(method -> overridden.add(method.getName()));
    }
    for (Class<?> inner : type.getDeclaredClasses()) {
      if (!Modifier.isStatic(inner.getModifiers())) {
        addClass(inner, visited);
      }
    }
  }

  private boolean isTest(Method method, Class<?> owner) {
    for (Class<?> at = owner; at != null; at = at.getSuperclass()) {
      if (at.getName().equals("junit.framework.TestCase")
          && method.getDeclaringClass() != at
          && method.getName().startsWith("test")
          && method.getParameterCount() == 0
          && Modifier.isPublic(method.getModifiers())) {
        return true;
      }
    }
    return marksTest(method.getAnnotations(), new HashSet<>());
  }

  private boolean marksTest(Annotation[] annotations, Set<Class<?>> visited) {
    for (Annotation annotation : annotations) {
      Class<?> type = annotation.annotationType();
      String name = type.getName();
      if (name.equals("org.junit.Test")
          || name.equals("org.junit.platform.commons.annotation.Testable")
          || name.equals("org.spockframework.runtime.model.FeatureMetadata")
          || (name.equals("org.testng.annotations.Test") && !testNgRuns)
          || (visited.add(type) && marksTest(type.getAnnotations(), visited))) {
        return true;
      }
    }
    return false;
  }

  void found(TestDescriptor test) {
    TestSource source = test.getSource().orElse(null);
    String method = source instanceof MethodSource ? ((MethodSource) source).getMethodName() : "";
    if (source instanceof MethodSource
        && !method.equals("initializationError")
        && !test.getUniqueId().toString().startsWith("[engine:spock")) {
      declared.remove(((MethodSource) source).getClassName() + "#" + method);
    } else {
      // The class fails as a whole, or its engine names tests in its own way.
      declared.clear();
    }
  }

  Collection<String> names() {
    return declared;
  }
}
