package dev.isorun.internal.worker.state;

import java.io.PrintStream;
import java.lang.reflect.Method;
import java.nio.charset.Charset;
import java.util.Objects;
import java.util.TimeZone;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Compares values, and turns them into text, without calling any code but the JDK's. */
final class Values {
  /** Stands where there is no value, and prints as its word. */
  enum Missing {
    /** Of a setting or a thread local. */
    UNSET,
    /** Of an entry, an element or a resource. */
    ABSENT
  }

  static final Object UNSET = Missing.UNSET;
  static final Object ABSENT = Missing.ABSENT;

  /** A value that is made anew by each read, and is equal to another by its contents. */
  static final class Copy {
    final String text;

    /** An array. Objects in it are compared by identity. */
    final Object elements;

    Copy(String text, Object elements) {
      this.text = text;
      this.elements = elements;
    }
  }

  private static final int LONGEST_TEXT = 200;

  private static final Pattern PRINTABLE =
      Pattern.compile(
          "java\\.time\\.(?!Clock)\\w+|java\\.math\\.Big\\w+|java\\.io\\.File|java\\.net\\.URI"
              + "|java\\.util\\.(Locale|UUID|regex\\.Pattern|logging\\.Level)"
              + "|sun\\.nio\\.fs\\.\\w+Path");

  /** Fields that usually tell one object of a class from another. */
  private static final String[] NAME_FIELDS = {"name", "levelStr", "_canonicalName", "id"};

  private Values() {}

  /** Whether it is equal to another by value. */
  static boolean isPlain(@Nullable Object value) {
    return value == null
        || value instanceof String
        || value instanceof Boolean
        || value instanceof Character
        || (value instanceof Number && value.getClass().getName().startsWith("java.lang."));
  }

  static boolean same(@Nullable Object one, @Nullable Object other) {
    if (one == other || !(one instanceof Copy && other instanceof Copy)) {
      return one == other || (isPlain(one) && Objects.equals(one, other));
    }
    Object first = ((Copy) one).elements;
    Object second = ((Copy) other).elements;
    return first instanceof Object[] && second instanceof Object[]
        ? same((Object[]) first, (Object[]) second)
        : Objects.deepEquals(first, second);
  }

  static boolean same(@Nullable Object[] some, @Nullable Object[] others) {
    boolean same = some.length == others.length;
    for (int i = 0; same && i < some.length; i++) {
      same = same(some[i], others[i]);
    }
    return same;
  }

  /** Whether instances cannot change, and {@link #text} says all about them. */
  static boolean isImmutable(Class<?> type) {
    return Charset.class.isAssignableFrom(type)
        || (Scope.isJdk(type) && PRINTABLE.matcher(type.getName()).matches());
  }

  /** The value itself if it is simple, or else its type and any name that it has. */
  static String text(@Nullable Object value, Memory memory) {
    if (value == null) {
      return "null";
    } else if (value instanceof Missing) {
      return value == UNSET ? "unset" : "absent";
    } else if (value instanceof Copy) {
      return ((Copy) value).text;
    } else if (value instanceof String) {
      return '"' + shorten((String) value) + '"';
    } else if (value instanceof Enum) {
      return ((Enum<?>) value).name();
    } else if (value instanceof Class) {
      return withoutGeneratedPart(((Class<?>) value).getName()) + ".class";
    } else if (value instanceof TimeZone) {
      return String.valueOf(memory.read(value, "ID"));
    }
    return isPlain(value) || isImmutable(value.getClass())
        ? shorten(value.toString())
        : label(value, memory);
  }

  private static String label(Object value, Memory memory) {
    String type = value instanceof PrintStream ? "PrintStream" : typeOf(value);
    for (String field : NAME_FIELDS) {
      Object name = memory.read(value, field);
      if (name instanceof String) {
        return type.equals("Level") ? (String) name : type + "(" + shorten((String) name) + ")";
      }
    }
    if (Scope.isJdk(value.getClass()) && !Scope.isOpaque(value.getClass())) {
      // The JDK wraps much of what is registered with it, as DriverInfo does a driver.
      for (Memory.Accessor field : memory.instanceFields(value.getClass())) {
        Object inner = field.field.getType().isInterface() ? field.get(value) : null;
        if (inner != null
            && !Scope.isJdk(inner.getClass())
            && value.getClass().getSuperclass() == Object.class) {
          return type + "(" + typeOf(inner) + ")";
        }
      }
    }
    return type;
  }

  private static String shorten(String text) {
    return text.length() <= LONGEST_TEXT
        ? text
        : text.substring(0, LONGEST_TEXT) + "... #" + Integer.toHexString(text.hashCode());
  }

  /** The name of its class, without the package. */
  static String typeOf(Object value) {
    String name = withoutGeneratedPart(value.getClass().getTypeName());
    return name.substring(name.lastIndexOf('.') + 1);
  }

  /** Drops what differs between JVMs in the name of a lambda, a mock or a proxy. */
  private static String withoutGeneratedPart(String name) {
    int mock = name.indexOf("$MockitoMock");
    if (mock > 0) {
      return name.substring(0, mock) + "$Mock";
    }
    int generated = name.indexOf("$$");
    if (generated > 0) {
      return name.substring(0, generated) + (name.contains("$$Lambda") ? "$$Lambda" : "");
    }
    return name.contains(".$Proxy") ? "Proxy" : name;
  }

  /** A form that {@link #decode} reads in another JVM; null if there is none. */
  static @Nullable String encode(@Nullable Object value) {
    if (value == null) {
      return "null:";
    }
    if (value instanceof Enum) {
      return ((Enum<?>) value).getDeclaringClass().getName() + ":" + ((Enum<?>) value).name();
    }
    boolean tooLong = value instanceof String && ((String) value).length() > 16 * LONGEST_TEXT;
    return isPlain(value) && !tooLong ? value.getClass().getName() + ":" + value : null;
  }

  static @Nullable Object decode(String code) throws ReflectiveOperationException {
    String type = code.substring(0, code.indexOf(':'));
    String text = code.substring(type.length() + 1);
    switch (type) {
      case "null":
        return null;
      case "java.lang.String":
        return text.intern();
      case "java.lang.Character":
        return text.charAt(0);
      default:
        Method valueOf = Class.forName(type).getMethod("valueOf", String.class);
        if (!Scope.isJdk(valueOf.getDeclaringClass())) {
          valueOf.setAccessible(true);
        }
        return valueOf.invoke(null, text);
    }
  }
}
