package dev.isorun.internal.worker.testng;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds what a class contributes to the tests of other classes: set-up methods and listeners. */
final class SharedSetUp {
  private static final String PACKAGE = "org.testng.annotations.";

  private SharedSetUp() {}

  /**
   * Names each contribution of the class and its public members. Classes that inherit the same one
   * give the same name, since TestNG runs it once for all of them.
   *
   * @param suiteOnly whether to leave out those that reach no further than their {@code <test>}
   */
  static Set<String> of(Class<?> listed, boolean suiteOnly) {
    String reach = suiteOnly ? "Suite" : "(Suite|Test|Groups)";

    Set<String> found = new TreeSet<>();
    for (Class<?> type : withMembers(listed)) {
      for (Class<?> at = type; at != null; at = at.getSuperclass()) {
        org.testng.annotations.Listeners listeners =
            at.getAnnotation(org.testng.annotations.Listeners.class);
        if (listeners != null) {
          Arrays.stream(listeners.value()).forEach(listener -> found.add(listener.getName()));
        }
      }
      annotated(type, "(Before|After)" + reach + "|ObjectFactory")
          .forEach(method -> found.add(method.toString()));
    }
    return found;
  }

  /** TestNG adds the public member classes of a class to the suite. It skips abstract ones. */
  static Set<Class<?>> withMembers(Class<?> listed) {
    Set<Class<?>> classes = new LinkedHashSet<>();
    Deque<Class<?>> pending = new ArrayDeque<>(Collections.singleton(listed));
    while (!pending.isEmpty()) {
      Class<?> type = pending.remove();
      if (classes.add(type)) {
        Collections.addAll(pending, type.getClasses());
      }
    }
    classes.removeIf(type -> Modifier.isAbstract(type.getModifiers()));
    return classes;
  }

  /** Its methods, as {@code class#method}, that run after a suite, a {@code <test>} or a group. */
  static Set<String> endingsOf(Class<?> listed) {
    return withMembers(listed).stream()
        .flatMap(type -> annotated(type, "After(Suite|Test|Groups)"))
        .map(method -> method.getDeclaringClass().getName() + "#" + method.getName())
        .collect(Collectors.toSet());
  }

  static boolean hasFactoryMethod(Class<?> type) {
    return annotated(type, "Factory").findAny().isPresent();
  }

  /** The methods with one of TestNG's annotations whose simple name matches the expression. */
  private static Stream<Method> annotated(Class<?> type, String names) {
    Pattern wanted = Pattern.compile(PACKAGE + "(" + names + ")");
    return methodsOf(type).stream()
        .filter(
            method ->
                Arrays.stream(method.getAnnotations())
                    .anyMatch(each -> wanted.matcher(each.annotationType().getName()).matches()));
  }

  private static List<Method> methodsOf(Class<?> type) {
    List<Method> methods = new ArrayList<>();
    try {
      Collections.addAll(methods, type.getMethods());
      for (Class<?> at = type; at != null; at = at.getSuperclass()) {
        Collections.addAll(methods, at.getDeclaredMethods());
      }
    } catch (LinkageError e) {
      // TestNG skips a class whose methods cannot be read.
    }
    return methods;
  }
}
