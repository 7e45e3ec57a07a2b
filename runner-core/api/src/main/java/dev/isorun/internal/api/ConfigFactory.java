package dev.isorun.internal.api;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.api.TestConfig;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** Calls a {@link TestConfigs} method, and checks what it gives. */
final class ConfigFactory {
  private static final int MOST_CONFIGS = 1_000_000;

  private ConfigFactory() {}

  /**
   * @throws IllegalArgumentException that says what is wrong with the method
   */
  static List<ConfigParts> call(Method method) {
    String subject = "@TestConfigs " + method.getName() + " ";
    if (!Modifier.isStatic(method.getModifiers()) || method.getParameterCount() > 0) {
      throw new IllegalArgumentException(subject + "must be static, and take no parameters");
    }
    List<?> items;
    try {
      method.setAccessible(true);
      items = items(method.invoke(null));
    } catch (ReflectiveOperationException | RuntimeException | LinkageError | AssertionError e) {
      boolean wrapped =
          e instanceof InvocationTargetException || e instanceof ExceptionInInitializerError;
      Throwable cause = wrapped ? requireNonNullElse(e.getCause(), e) : e;
      StackTraceElement[] frames = cause.getStackTrace();
      throw new IllegalArgumentException(
          subject + "threw " + cause + (frames.length == 0 ? "" : " at " + frames[0]), cause);
    }
    if (items.size() > MOST_CONFIGS) {
      throw new IllegalArgumentException(subject + "gives over 1,000,000 configs");
    }
    Map<String, ConfigParts> byName = new LinkedHashMap<>();
    for (Object item : items) {
      if (!(item instanceof TestConfig config)) {
        throw new IllegalArgumentException(
            subject
                + "must return a stream, an iterable or an array of TestConfig, and gave "
                + item);
      }
      if (byName.put(config.name(), ConfigParts.of(config)) != null) {
        throw new IllegalArgumentException(
            subject + "gives the duplicate config name '" + config.name() + "': rename one");
      }
    }
    return List.copyOf(byName.values());
  }

  private static List<?> items(@Nullable Object returned) {
    if (returned instanceof Stream<?> stream) {
      try (stream) {
        return stream.limit(MOST_CONFIGS + 1L).toList();
      }
    }
    if (returned instanceof Iterable<?> iterable) {
      return items(StreamSupport.stream(iterable.spliterator(), false));
    }
    return returned instanceof Object[] array
        ? Arrays.asList(array)
        : Collections.singletonList(returned);
  }
}
