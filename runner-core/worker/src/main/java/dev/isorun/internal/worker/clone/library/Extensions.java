package dev.isorun.internal.worker.clone.library;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads Jupiter's extensions off a test class, which is not initialized. Jupiter may be absent. */
public final class Extensions {
  public static final String PACKAGE = "org.junit.jupiter.api.extension.";

  private static final List<String> INSTANCE_CALLBACKS =
      Arrays.asList(
          "TestInstancePreConstructCallback",
          "TestInstanceFactory",
          "TestInstancePostProcessor",
          "InvocationInterceptor");

  private Extensions() {}

  /** The class, its supertypes and the classes that it is nested in. */
  public static Set<Class<?>> hierarchyOf(Class<?> testClass) {
    Set<Class<?>> classes = new LinkedHashSet<>();
    add(testClass, classes);
    return classes;
  }

  private static void add(@Nullable Class<?> type, Set<Class<?>> classes) {
    if (type == null || type.getName().startsWith("java.") || !classes.add(type)) {
      return;
    }
    add(type.getSuperclass(), classes);
    for (Class<?> supertype : type.getInterfaces()) {
      add(supertype, classes);
    }
    if (!Modifier.isStatic(type.getModifiers())) {
      add(type.getEnclosingClass(), classes);
    }
  }

  /** An element's annotations, with those on them and those that they repeat. */
  public static List<Annotation> annotationsOf(AnnotatedElement element)
      throws ReflectiveOperationException {
    List<Annotation> found = new ArrayList<>(Arrays.asList(element.getDeclaredAnnotations()));
    Set<Class<?>> seen = new HashSet<>();
    for (int i = 0; i < found.size(); i++) {
      Class<?> type = found.get(i).annotationType();
      if (type.getName().equals(PACKAGE + "Extensions")) {
        Collections.addAll(found, (Annotation[]) attribute(found.get(i), "value"));
      } else if (seen.add(type)) {
        Collections.addAll(found, type.getDeclaredAnnotations());
      }
    }
    return found;
  }

  static Object attribute(Annotation annotation, String name) throws ReflectiveOperationException {
    return annotation.annotationType().getMethod(name).invoke(annotation);
  }

  /** Those that {@code @ExtendWith} names on it. */
  public static List<Class<?>> of(AnnotatedElement element) throws ReflectiveOperationException {
    List<Class<?>> extensions = new ArrayList<>();
    for (Annotation annotation : annotationsOf(element)) {
      if (annotation.annotationType().getName().equals(PACKAGE + "ExtendWith")) {
        Collections.addAll(extensions, (Class<?>[]) attribute(annotation, "value"));
      }
    }
    return extensions;
  }

  /** Whether the extension takes part in making an instance of the test class. */
  public static boolean makesInstances(Class<?> extension) {
    return hierarchyOf(extension).stream()
        .anyMatch(type -> INSTANCE_CALLBACKS.contains(type.getName().replace(PACKAGE, "")));
  }
}
