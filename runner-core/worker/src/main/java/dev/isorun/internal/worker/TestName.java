package dev.isorun.internal.worker;

import org.jspecify.annotations.Nullable;

/** What a test or container is called: the {@code class#method(types)[i]} part of an id. */
public final class TestName {
  private static final String DELIMITERS = "\\#()[]@{},";

  final String id;
  final @Nullable String className;
  final @Nullable String methodName;

  TestName(String id, @Nullable String className, @Nullable String methodName) {
    this.id = id;
    this.className = className;
    this.methodName = methodName;
  }

  static TestName ofClass(String className) {
    return new TestName(escape(className, ""), className, null);
  }

  static TestName ofMethod(String className, String methodName, String types) {
    String id = escape(className, "") + "#" + escape(methodName, "");
    return new TestName(types.isEmpty() ? id : id + "(" + types + ")", className, methodName);
  }

  TestName at(Object index) {
    return new TestName(id + "[" + index + "]", className, methodName);
  }

  Message addTo(Message event) {
    return event.with("id", id).with("class", className).with("method", methodName);
  }

  /** Puts a backslash before each delimiter of an id, and before each of {@code more}. */
  public static String escape(String part, String more) {
    StringBuilder escaped = new StringBuilder(part.length());
    for (int i = 0; i < part.length(); i++) {
      char c = part.charAt(i);
      if (DELIMITERS.indexOf(c) >= 0 || more.indexOf(c) >= 0 || part.startsWith("::", i)) {
        escaped.append('\\');
      }
      escaped.append(c);
    }
    return escaped.toString();
  }
}
