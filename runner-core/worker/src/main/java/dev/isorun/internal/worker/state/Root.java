package dev.isorun.internal.worker.state;

import java.io.InputStream;
import java.io.PrintStream;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.TimeZone;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A static field, or a piece of JVM-wide state. */
final class Root {
  static final String PROPERTY = "property:";

  final String name;
  final Slot slot;

  /** Null for JVM-wide state. */
  final @Nullable Field field;

  private Root(String name, Slot slot, @Nullable Field field) {
    this.name = name;
    this.slot = slot;
    this.field = field;
  }

  /** Whether the value is an enum constant and this the field that declares it. */
  boolean declares(@Nullable Object value) {
    return field != null && field.isEnumConstant() && value == slot.get();
  }

  /** The static fields of a class that has been initialized. */
  static List<Root> of(Class<?> type, Memory memory) {
    List<Root> roots = new ArrayList<>();
    for (Field field : Memory.declaredFields(type)) {
      if (Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()) {
        roots.add(
            new Root(type.getName() + "." + field.getName(), memory.slot(null, field), field));
      }
    }
    return roots;
  }

  static Root property(String key) {
    return of(
        PROPERTY + key,
        () -> System.getProperties().getOrDefault(key, Memory.UNSET),
        value -> {
          if (value == Memory.UNSET) {
            System.getProperties().remove(key);
          } else {
            System.getProperties().put(key, value);
          }
        });
  }

  /** All but the system properties. */
  static List<Root> ofJvm(Memory memory) {
    List<Root> roots = new ArrayList<>();
    roots.add(
        of(
            "java.util.Locale.default",
            Locale::getDefault,
            value -> Locale.setDefault((Locale) value)));
    for (Locale.Category category : Locale.Category.values()) {
      // Unset while it follows the default, so that one change is not reported three times.
      roots.add(
          of(
              "java.util.Locale.default." + category,
              () ->
                  Locale.getDefault(category).equals(Locale.getDefault())
                      ? Memory.UNSET
                      : Locale.getDefault(category),
              value ->
                  Locale.setDefault(
                      category, value == Memory.UNSET ? Locale.getDefault() : (Locale) value)));
    }
    roots.add(timeZone(memory));
    roots.add(
        of("java.lang.System.out", () -> System.out, value -> System.setOut((PrintStream) value)));
    roots.add(
        of("java.lang.System.err", () -> System.err, value -> System.setErr((PrintStream) value)));
    roots.add(
        of("java.lang.System.in", () -> System.in, value -> System.setIn((InputStream) value)));
    roots.add(
        of(
            "java.lang.System.securityManager",
            System::getSecurityManager,
            value -> System.setSecurityManager((SecurityManager) value)));
    roots.add(
        of(
            "java.lang.Thread.contextClassLoader",
            () -> Thread.currentThread().getContextClassLoader(),
            value -> Thread.currentThread().setContextClassLoader((ClassLoader) value)));
    roots.add(
        of(
            "java.lang.Thread.defaultUncaughtExceptionHandler",
            Thread::getDefaultUncaughtExceptionHandler,
            value ->
                Thread.setDefaultUncaughtExceptionHandler(
                    (Thread.UncaughtExceptionHandler) value)));
    return roots;
  }

  /** From the field: {@code getDefault} would fix the zone, which a test may yet choose. */
  private static Root timeZone(Memory memory) {
    Field field =
        Memory.declaredFields(TimeZone.class).stream()
            .filter(declared -> declared.getName().equals("defaultTimeZone"))
            .findFirst()
            .orElseThrow(() -> new IllegalStateException("TimeZone has no defaultTimeZone"));
    Slot cached = memory.slot(null, field);
    return of(
        "java.util.TimeZone.default",
        () -> cached.get() == null ? Memory.UNSET : cached.get(),
        value -> TimeZone.setDefault(value == Memory.UNSET ? null : (TimeZone) value));
  }

  private static Root of(
      String name, Supplier<@Nullable Object> getter, Consumer<@Nullable Object> setter) {
    return new Root(name, Slot.of(getter, setter), null);
  }
}
