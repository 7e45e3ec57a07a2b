package dev.isorun.internal.gradle.task;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Stream;
import org.gradle.internal.UncheckedException;
import org.gradle.util.GradleVersion;
import org.jspecify.annotations.Nullable;

/**
 * Reaches what the compiler cannot check: members that are not public, and those that only some
 * releases of Gradle or of a plugin have. One that is missing throws a {@link LinkageError}, as it
 * would in compiled code.
 */
public final class Internals {
  /** The package of the classes with which Gradle runs tests. */
  static final String TESTING = "org.gradle.api.internal.tasks.testing.";

  private Internals() {}

  /** What to tell the user when a release of Gradle does not fit. */
  public static String differ(Throwable thrown) {
    return String.format(
        "the internals of %s are not those that isorun knows (%s)",
        GradleVersion.current(), thrown.toString().split("\n")[0]);
  }

  /** Whether the object, or else the class, has a method of this name. */
  public static boolean has(Object target, String method) {
    return members(target, Class::getDeclaredMethods, method).findAny().isPresent();
  }

  /** Calls a method that returns something: a static one if the target is a class. */
  public static Object get(Object target, String method, Object... arguments) {
    return requireNonNull(call(target, method, arguments), method);
  }

  public static @Nullable Object call(Object target, String method, @Nullable Object... arguments) {
    Method found = fitting(members(target, Class::getDeclaredMethods, method), method, arguments);
    return reflect(() -> found.invoke(target, arguments));
  }

  public static Object create(Class<?> type, @Nullable Object... arguments) {
    Constructor<?> found =
        fitting(Arrays.stream(type.getDeclaredConstructors()), type.getName(), arguments);
    return requireNonNull(reflect(() -> found.newInstance(arguments)));
  }

  /** The value of a field, if the object has one of this name and it is not null. */
  public static Optional<Object> findField(Object target, String name) {
    Optional<Field> field = members(target, Class::getDeclaredFields, name).findFirst();
    field.ifPresent(found -> found.setAccessible(true));
    return field.map(found -> reflect(() -> found.get(target)));
  }

  public static Object field(Object target, String name) {
    return findField(target, name).orElseThrow(() -> new NoSuchFieldError(name));
  }

  /** A class that was loaded along with {@code neighbour}. */
  public static Class<?> type(Class<?> neighbour, String name) {
    return findType(neighbour, name).orElseThrow(() -> new NoClassDefFoundError(name));
  }

  static Optional<Class<?>> findType(Class<?> neighbour, String name) {
    try {
      return Optional.of(neighbour.getClassLoader().loadClass(name));
    } catch (ClassNotFoundException ofAnotherRelease) {
      return Optional.empty();
    }
  }

  /** Implements an interface whose methods differ between releases. */
  static <T> T implement(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  /** What the member itself throws comes out as it is, unless it is a checked exception. */
  static @Nullable Object reflect(Callable<@Nullable Object> access) {
    try {
      return access.call();
    } catch (InvocationTargetException e) {
      throw UncheckedException.throwAsUncheckedException(e.getTargetException());
    } catch (Exception e) {
      throw new LinkageError(e.toString(), e);
    }
  }

  private static <M extends Member> Stream<M> members(
      Object target, Function<Class<?>, M[]> declared, String name) {
    List<M> all = new ArrayList<>();
    Class<?> type = target instanceof Class ? (Class<?>) target : target.getClass();
    for (; type != null; type = type.getSuperclass()) {
      Collections.addAll(all, declared.apply(type));
    }
    return all.stream().filter(member -> member.getName().equals(name));
  }

  private static <E extends Executable> E fitting(
      Stream<E> candidates, String name, @Nullable Object[] arguments) {
    E found =
        candidates
            .filter(candidate -> candidate.getParameterCount() == arguments.length)
            .findFirst()
            .orElseThrow(() -> new NoSuchMethodError(name));
    found.setAccessible(true);
    return found;
  }
}
