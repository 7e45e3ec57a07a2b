package dev.isorun.internal.worker.state;

import java.io.InputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TimeZone;
import java.util.TreeSet;

/** System properties, environment variables, and the other settings that a whole JVM shares. */
final class JvmSettings {
  private JvmSettings() {}

  static List<Setting> list(Memory memory) {
    List<Setting> settings = new ArrayList<>();
    for (String key : new TreeSet<>(System.getProperties().stringPropertyNames())) {
      settings.add(property(key));
    }
    for (String name : new TreeSet<>(System.getenv().keySet())) {
      settings.add(variable(name, memory));
    }
    settings.add(
        Setting.of(
            "java.util.Locale.default",
            Locale::getDefault,
            value -> Locale.setDefault((Locale) value)));
    for (Locale.Category category : Locale.Category.values()) {
      settings.add(locale(category));
    }
    settings.add(timeZone(memory));
    settings.add(
        Setting.of(
            "java.lang.System.out", () -> System.out, value -> System.setOut((PrintStream) value)));
    settings.add(
        Setting.of(
            "java.lang.System.err", () -> System.err, value -> System.setErr((PrintStream) value)));
    settings.add(
        Setting.of(
            "java.lang.System.in", () -> System.in, value -> System.setIn((InputStream) value)));
    settings.add(
        Setting.of(
            "java.lang.System.securityManager",
            System::getSecurityManager,
            value -> System.setSecurityManager((SecurityManager) value)));
    settings.add(
        Setting.of(
            "java.lang.Thread.contextClassLoader",
            () -> Thread.currentThread().getContextClassLoader(),
            value -> Thread.currentThread().setContextClassLoader((ClassLoader) value)));
    settings.add(
        Setting.of(
            "java.lang.Thread.defaultUncaughtExceptionHandler",
            Thread::getDefaultUncaughtExceptionHandler,
            value ->
                Thread.setDefaultUncaughtExceptionHandler(
                    (Thread.UncaughtExceptionHandler) value)));
    return settings;
  }

  private static Setting property(String key) {
    return Setting.of(
        "property:" + key,
        () -> System.getProperties().getOrDefault(key, Values.UNSET),
        value -> {
          if (value == Values.UNSET) {
            System.getProperties().remove(key);
          } else {
            System.getProperties().put(key, value);
          }
        });
  }

  /** Tests change the JVM's copy of the environment by reflection, and so does this. */
  @SuppressWarnings("unchecked") // It is the map behind System.getenv().
  private static Setting variable(String name, Memory memory) {
    return Setting.of(
        "env:" + name,
        () -> System.getenv(name) == null ? Values.UNSET : System.getenv(name),
        value -> {
          Map<String, String> writable =
              (Map<String, String>) Containers.unwrap(System.getenv(), memory);
          if (value instanceof String) {
            writable.put(name, (String) value);
          } else {
            writable.remove(name);
          }
        });
  }

  /** Unset while it follows the default, so that one change is not reported three times. */
  private static Setting locale(Locale.Category category) {
    return Setting.of(
        "java.util.Locale.default." + category,
        () ->
            Locale.getDefault(category).equals(Locale.getDefault())
                ? Values.UNSET
                : Locale.getDefault(category),
        value ->
            Locale.setDefault(
                category, value == Values.UNSET ? Locale.getDefault() : (Locale) value));
  }

  /** From the field: {@code getDefault} would fix the zone, which a test may yet choose. */
  private static Setting timeZone(Memory memory) {
    Slot cached = Objects.requireNonNull(memory.slot(TimeZone.class, "defaultTimeZone"));
    return Setting.of(
        "java.util.TimeZone.default",
        () -> cached.get() == null ? Values.UNSET : cached.get(),
        value -> TimeZone.setDefault(value == Values.UNSET ? null : (TimeZone) value));
  }
}
