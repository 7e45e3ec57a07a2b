package dev.isorun.internal.worker.state;

import dev.isorun.internal.worker.protocol.Message;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Finds the methods that, going by their names, could put a value back. None is ever called: a
 * {@code reset()} may just as well delete the user's files.
 */
final class ResetMethods {
  private static final Pattern NAME = Pattern.compile(ProbeProtocol.RESET_NAMES);

  /** By the name that is shown, each as {@code class#method}. */
  private final Map<String, String> methods = new LinkedHashMap<>();

  /**
   * @param holders the class and the objects on the way to the value, outermost first
   * @param helpers further classes, whose static methods count
   */
  ResetMethods(List<Node> holders, List<String> helpers) {
    for (Node holder : holders) {
      // Objects deep inside a library are nothing that a test could call.
      boolean isOwn = Scope.originOf(holder.object.getClass()) == ProbeProtocol.Origin.PROJECT;
      if (holder.depth <= 1 || isOwn) {
        add(holder.object, holder.depth <= 1 ? holder.path() : holder.object.getClass().getName());
      }
    }
    for (String name : helpers) {
      try {
        add(Class.forName(name, false, ClassLoader.getSystemClassLoader()), name);
      } catch (ClassNotFoundException | LinkageError e) {
        // A class that cannot be loaded is no cure.
      }
    }
  }

  private void add(Object target, String shownAs) {
    boolean statics = target instanceof Class;
    Class<?> first = statics ? (Class<?>) target : target.getClass();
    for (Class<?> type = first; type != null && !Scope.isJdk(type); type = type.getSuperclass()) {
      boolean isOwn = Scope.originOf(type) == ProbeProtocol.Origin.PROJECT;
      Method[] declared = type.getDeclaredMethods();
      Arrays.sort(declared, Comparator.comparing(Method::getName));
      for (Method method : declared) {
        int modifiers = method.getModifiers();
        if (method.getParameterCount() == 0
            && Modifier.isStatic(modifiers) == statics
            && (isOwn ? !Modifier.isPrivate(modifiers) : Modifier.isPublic(modifiers))
            && NAME.matcher(method.getName()).matches()) {
          methods.putIfAbsent(
              shownAs + "." + method.getName() + "()", type.getName() + "#" + method.getName());
        }
      }
    }
  }

  Message answer() {
    return new Message(ProbeProtocol.RESETS).withPairs("method", methods);
  }
}
