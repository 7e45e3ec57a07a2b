package dev.isorun.internal.worker.support;

import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** Calls into classes that the worker is not compiled against. */
public final class Reflection {
  private Reflection() {}

  /** Uses the constructor that accepts these arguments, whatever its visibility. */
  public static Object create(Class<?> type, Object... arguments)
      throws ReflectiveOperationException {
    for (Constructor<?> constructor : type.getDeclaredConstructors()) {
      if (accepts(constructor, arguments)) {
        constructor.setAccessible(true);
        return constructor.newInstance(arguments);
      }
    }
    throw new NoSuchMethodException("a constructor of " + type.getName());
  }

  /** Calls a public method, or a static one if the target is a class. Gives the target for void. */
  public static Object call(Object target, String name, @Nullable Object... arguments)
      throws ReflectiveOperationException {
    Class<?> type = target instanceof Class ? (Class<?>) target : target.getClass();
    for (Method method : type.getMethods()) {
      if (method.getName().equals(name) && accepts(method, arguments)) {
        method.setAccessible(true);
        Object result = method.invoke(target, arguments);
        return result == null ? target : result;
      }
    }
    throw new NoSuchMethodException(type.getName() + "." + name);
  }

  public static boolean test(Object target, String name, @Nullable Object... arguments)
      throws ReflectiveOperationException {
    return Boolean.TRUE.equals(call(target, name, arguments));
  }

  /** Whether it can be called with these arguments. */
  public static boolean accepts(Executable executable, @Nullable Object[] arguments) {
    Class<?>[] types = executable.getParameterTypes();
    boolean accepts = types.length == arguments.length;
    for (int i = 0; accepts && i < types.length; i++) {
      accepts =
          arguments[i] == null
              || MethodType.methodType(types[i]).wrap().returnType().isInstance(arguments[i]);
    }
    return accepts;
  }
}
