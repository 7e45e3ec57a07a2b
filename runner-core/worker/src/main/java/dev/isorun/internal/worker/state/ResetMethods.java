package dev.isorun.internal.worker.state;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;

/** Finds and calls the methods that, going by their names, could put a value back. */
final class ResetMethods {
  private static final Pattern NAME = Pattern.compile(ProbeProtocol.RESET_NAMES);

  /** By the name that is shown. */
  private final Map<String, Runnable> calls = new LinkedHashMap<>();

  /**
   * @param holders the class and the objects on the way to the value, outermost first
   * @param helpers further classes, whose static methods count
   */
  ResetMethods(List<Node> holders, List<String> helpers, Memory memory) {
    for (Node holder : holders) {
      // Objects deep inside a library are nothing that a test could call.
      boolean isOwn = Scope.originOf(holder.object.getClass()) == ProbeProtocol.Origin.PROJECT;
      if (holder.depth <= 1 || isOwn) {
        add(
            holder.object,
            holder.depth <= 1 ? holder.path() : holder.object.getClass().getName(),
            memory);
      }
    }
    for (String name : helpers) {
      try {
        add(Class.forName(name, false, ClassLoader.getSystemClassLoader()), name, memory);
      } catch (ClassNotFoundException | LinkageError e) {
        // A class that cannot be loaded is no cure.
      }
    }
  }

  private void add(Object target, String shownAs, Memory memory) {
    boolean statics = target instanceof Class;
    Class<?> first = statics ? (Class<?>) target : target.getClass();
    for (Class<?> type = first; type != null && !Scope.isJdk(type); type = type.getSuperclass()) {
      boolean isOwn = Scope.originOf(type) == ProbeProtocol.Origin.PROJECT;
      Method[] methods = type.getDeclaredMethods();
      Arrays.sort(methods, Comparator.comparing(Method::getName));
      for (Method method : methods) {
        int modifiers = method.getModifiers();
        if (method.getParameterCount() == 0
            && Modifier.isStatic(modifiers) == statics
            && (isOwn ? !Modifier.isPrivate(modifiers) : Modifier.isPublic(modifiers))
            && NAME.matcher(method.getName()).matches()) {
          calls.putIfAbsent(
              shownAs + "." + method.getName() + "()", () -> memory.call(target, method.getName()));
        }
      }
    }
  }

  Set<String> names() {
    return calls.keySet();
  }

  void call(String name) {
    Objects.requireNonNull(calls.get(name), name).run();
  }
}
