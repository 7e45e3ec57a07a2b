package dev.isorun.internal.worker.state;

import java.io.PrintStream;
import java.lang.ref.ReferenceQueue;
import java.lang.reflect.Method;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Says what a value is, and where a walk stops, without calling any code but the JDK's. */
final class Values {
  private static final int LONGEST_TEXT = 200;

  /** Test frameworks and loggers change with every test. */
  private static final Pattern NOISE =
      Pattern.compile(
          "(org\\.junit|junit|org\\.testng|org\\.opentest4j|dev\\.isorun\\.internal\\.worker"
              + "|org\\.jacoco|net\\.bytebuddy|org\\.objenesis|org\\.slf4j|ch\\.qos\\.logback"
              + "|org\\.apache\\.(log4j|logging|commons\\.logging)|org\\.jboss\\.logging"
              + "|java\\.util\\.logging)\\..*");

  /** The JVM's own machinery, which is not safe to wind back. */
  private static final Pattern MACHINERY =
      Pattern.compile(
          "(sun|jdk|java\\.lang\\.(reflect|invoke)|java\\.security|java\\.util\\.concurrent\\.locks)"
              + "\\..*|java\\.lang\\.(Module.*|Package)|java\\.io\\.FileDescriptor");

  private static final Pattern PRINTABLE =
      Pattern.compile(
          "java\\.time\\.\\w+|java\\.math\\.Big\\w+|java\\.lang\\.StringB\\w+|java\\.io\\.File"
              + "|java\\.net\\.URI|java\\.util\\.(Locale|UUID|regex\\.Pattern)|sun\\.nio\\.fs\\.\\w+Path");

  private static final List<Class<?>> BOXES =
      Arrays.asList(
          Boolean.class,
          Character.class,
          Byte.class,
          Short.class,
          Integer.class,
          Long.class,
          Float.class,
          Double.class);

  private static final Map<Class<?>, Boolean> OPAQUE = new HashMap<>();
  private static final Map<Class<?>, Boolean> PRINTS = new HashMap<>();

  private Values() {}

  static boolean isJdk(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader == ClassLoader.getSystemClassLoader().getParent();
  }

  static boolean isNoise(Class<?> type) {
    return NOISE.matcher(type.getName()).matches();
  }

  /** Whether it is the same value in every JVM, and has nothing in it to look at. */
  static boolean isSimple(@Nullable Object value) {
    return value == null
        || value == Memory.UNSET
        || value instanceof String
        || value instanceof Enum
        || value instanceof Class
        || BOXES.contains(value.getClass());
  }

  static boolean isOpaque(Object value) {
    return value instanceof ClassLoader
        || value instanceof Thread
        || value instanceof ThreadGroup
        || value instanceof ReferenceQueue
        || value instanceof ClassValue
        || value instanceof PrintStream
        || OPAQUE.computeIfAbsent(
            value.getClass(), type -> isNoise(type) || MACHINERY.matcher(type.getName()).matches());
  }

  /** The whole of a value as text; null for one that has to be looked into. */
  static @Nullable String text(@Nullable Object value, Memory memory) {
    if (value == null || value == Memory.UNSET) {
      return value == null ? "null" : "unset";
    }
    if (value instanceof String) {
      return '"' + shorten((String) value) + '"';
    }
    if (value instanceof Enum) {
      return ((Enum<?>) value).name();
    }
    if (value instanceof Class) {
      return ((Class<?>) value).getName().replaceFirst("\\$\\$Lambda.*", "\\$\\$Lambda") + ".class";
    }
    if (value instanceof TimeZone) {
      return String.valueOf(memory.read(value, "ID"));
    }
    if (value instanceof Charset) {
      return ((Charset) value).name();
    }
    boolean prints =
        PRINTS.computeIfAbsent(
            value.getClass(),
            type -> BOXES.contains(type) || PRINTABLE.matcher(type.getName()).matches());
    return prints ? shorten(value.toString()) : null;
  }

  private static String shorten(String text) {
    return text.length() <= LONGEST_TEXT
        ? text
        : text.substring(0, LONGEST_TEXT) + "... #" + Integer.toHexString(text.hashCode());
  }

  /** Without the package, and without what a generated class has that differs between JVMs. */
  static String typeOf(Object value) {
    String name = value instanceof PrintStream ? "PrintStream" : value.getClass().getTypeName();
    int generated = name.indexOf("$$");
    if (generated > 0 || (generated = name.indexOf("$MockitoMock")) > 0) {
      name = name.substring(0, generated) + (name.contains("$$Lambda") ? "$$Lambda" : "$$");
    }
    return name.substring(name.lastIndexOf('.') + 1);
  }

  /** A form that {@link #decode} reads in another JVM; null if there is none. */
  static @Nullable String encode(@Nullable Object value) {
    if (value == null || value == Memory.UNSET) {
      return value == null ? "null:" : "unset:";
    }
    if (value instanceof Enum) {
      return ((Enum<?>) value).getDeclaringClass().getName() + ":" + ((Enum<?>) value).name();
    }
    if (value instanceof String && ((String) value).length() > 16 * LONGEST_TEXT) {
      return null;
    }
    return isSimple(value) && !(value instanceof Class)
        ? value.getClass().getName() + ":" + value
        : null;
  }

  static @Nullable Object decode(String code) throws ReflectiveOperationException {
    String type = code.substring(0, code.indexOf(':'));
    String text = code.substring(type.length() + 1);
    switch (type) {
      case "null":
        return null;
      case "unset":
        return Memory.UNSET;
      case "java.lang.String":
        return text.intern();
      case "java.lang.Character":
        return text.charAt(0);
      default:
        Method valueOf = Class.forName(type).getMethod("valueOf", String.class);
        if (!isJdk(valueOf.getDeclaringClass())) {
          valueOf.setAccessible(true);
        }
        return valueOf.invoke(null, text);
    }
  }
}
