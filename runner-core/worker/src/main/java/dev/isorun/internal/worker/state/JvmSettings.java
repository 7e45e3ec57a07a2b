package dev.isorun.internal.worker.state;

import static dev.isorun.internal.worker.state.Setting.typed;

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
    settings.add(typed("java.util.Locale.default", null, Locale::getDefault, Locale::setDefault));
    for (Locale.Category category : Locale.Category.values()) {
      settings.add(locale(category));
    }
    settings.add(timeZone(memory));
    settings.add(typed("java.lang.System.out", null, () -> System.out, System::setOut));
    settings.add(typed("java.lang.System.err", null, () -> System.err, System::setErr));
    settings.add(typed("java.lang.System.in", null, () -> System.in, System::setIn));
    settings.add(
        typed(
            "java.lang.System.securityManager",
            null,
            System::getSecurityManager,
            System::setSecurityManager));
    settings.add(
        typed(
            "java.lang.Thread.contextClassLoader",
            null,
            () -> Thread.currentThread().getContextClassLoader(),
            loader -> Thread.currentThread().setContextClassLoader(loader)));
    settings.add(
        typed(
            "java.lang.Thread.defaultUncaughtExceptionHandler",
            null,
            Thread::getDefaultUncaughtExceptionHandler,
            Thread::setDefaultUncaughtExceptionHandler));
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
