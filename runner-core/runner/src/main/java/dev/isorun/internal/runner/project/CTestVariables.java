package dev.isorun.internal.runner.project;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What CTest does to the variables that a test inherits.
 *
 * @param set by a preset and by {@code ENVIRONMENT}; a null value unsets
 * @param edits those of {@code ENVIRONMENT_MODIFICATION}, which come after that
 */
public record CTestVariables(Map<String, @Nullable String> set, List<Edit> edits) {
  private static final Pattern EDIT =
      Pattern.compile(
          "(?s)([^=]+)=(reset|set|unset|(?:string|path_list|cmake_list)_(?:ap|pre)pend):(.*)");

  /** One {@code NAME=operation:value}. */
  public record Edit(String name, String operation, String value) {
    private boolean isRelative() {
      return operation.endsWith("pend");
    }

    private @Nullable String appliedTo(@Nullable String old) {
      if (operation.equals("unset")) {
        return null;
      }
      if (!isRelative() || old == null || old.isEmpty()) {
        return value;
      }
      String separator =
          operation.startsWith("path")
              ? File.pathSeparator
              : operation.startsWith("cmake") ? ";" : "";
      return operation.endsWith("append") ? old + separator + value : value + separator + old;
    }
  }

  /**
   * Reads the two properties, over the variables in {@code base}.
   *
   * @throws IllegalArgumentException with the modification, if CTest would refuse one
   */
  public static CTestVariables parse(
      Map<String, @Nullable String> base, List<String> environment, List<String> modifications) {
    Map<String, @Nullable String> set = new TreeMap<>(base);
    for (String entry : environment) {
      String[] parts = entry.split("=", 2);
      set.put(parts[0], parts.length == 1 ? null : parts[1]);
    }
    set.remove("");
    List<Edit> edits = new ArrayList<>();
    for (String entry : modifications) {
      Matcher parts = EDIT.matcher(entry);
      if (!parts.matches()) {
        throw new IllegalArgumentException(entry);
      }
      if (parts.group(2).equals("reset")) {
        edits.removeIf(edit -> edit.name().equals(parts.group(1)));
      } else {
        edits.add(new Edit(parts.group(1), parts.group(2), parts.group(3)));
      }
    }
    return new CTestVariables(set, edits);
  }

  /** The variables that end up set or unset, for a test that inherits these. */
  public Map<String, @Nullable String> over(Map<String, String> inherited) {
    Map<String, @Nullable String> result = new TreeMap<>(set);
    for (Edit edit : edits) {
      String name = edit.name();
      result.put(
          name, edit.appliedTo(result.containsKey(name) ? result.get(name) : inherited.get(name)));
    }
    return result;
  }

  /**
   * The user's own variables. They win over the test's, but keep what it adds to the start or end
   * of a value, such as a directory of its libraries.
   */
  public Map<String, @Nullable String> extending(Map<String, @Nullable String> own) {
    Map<String, @Nullable String> result = new TreeMap<>(own);
    for (Edit edit : edits) {
      if (edit.isRelative() && own.containsKey(edit.name())) {
        result.put(edit.name(), edit.appliedTo(result.get(edit.name())));
      }
    }
    return result;
  }
}
