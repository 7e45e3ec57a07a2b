package dev.isorun.internal.runner.config;

import dev.isorun.internal.fork.base.UsageException;
import java.util.Collections;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What an environment variable's name and value may be, wherever a user gives one. */
public final class EnvAssignments {

  private static final Pattern NAME = Pattern.compile("[^=\"'\\p{Z}\\p{C}]+");

  private EnvAssignments() {}

  /** Splits {@code K=V} at the first equals sign. The value may be empty, and is kept as it is. */
  public static Map.Entry<String, String> parse(String kEqualsV) {
    int equals = kEqualsV.indexOf('=');
    if (equals < 0) {
      throw new UsageException(
          "'" + kEqualsV + "' has no value: write NAME=value, or NAME= for an empty one");
    }
    String name = checkName(kEqualsV.substring(0, equals));
    return Map.entry(name, checkValue(name, kEqualsV.substring(equals + 1)));
  }

  /** The one variable that {@code K=V} sets. */
  static Map<String, @Nullable String> variable(String kEqualsV) {
    Map.Entry<String, String> assignment = parse(kEqualsV);
    return Collections.singletonMap(assignment.getKey(), assignment.getValue());
  }

  /** Returns the name, if a variable can have it. */
  public static String checkName(String name) {
    if (name.isEmpty()) {
      throw new UsageException("the variable's name is empty: write NAME=value");
    }
    if (!NAME.matcher(name).matches()) {
      throw new UsageException(
          "'"
              + name
              + "' is not a variable name: leave out spaces, quotes, '=' and invisible characters");
    }
    return name;
  }

  static String checkValue(String name, String value) {
    if (value.indexOf('\0') >= 0) {
      throw new UsageException(
          "the value of " + name + " has a NUL character, which no variable can hold: remove it");
    }
    return value;
  }
}
