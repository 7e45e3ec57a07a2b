package dev.isorun.internal.fork.jvm;

import dev.isorun.internal.fork.base.NativeText;
import dev.isorun.internal.fork.os.OperatingSystem;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where a process runs and what it sees.
 *
 * @param variables laid over the inherited ones; a null value unsets
 * @param clear whether to inherit nothing
 */
public record Environment(Path directory, Map<String, @Nullable String> variables, boolean clear) {
  /** The variables that add arguments to every JVM. */
  public static final List<String> OPTION_VARIABLES =
      List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

  /** The variables that choose a process's encoding; the first that is set wins. */
  private static final List<String> LOCALE_VARIABLES = List.of("LC_ALL", "LC_CTYPE", "LANG");

  /** The value that the process will see. */
  public @Nullable String get(String name) {
    String value = clear && !isEssential(name) ? null : System.getenv(name);
    for (Map.Entry<String, @Nullable String> variable : variables.entrySet()) {
      value = isSame(variable.getKey(), name) ? variable.getValue() : value;
    }
    return value;
  }

  private static boolean isSame(String name, String other) {
    return OperatingSystem.CURRENT.variableNames().compare(name, other) == 0;
  }

  /** Whether this variable is inherited even by a cleared environment. */
  public static boolean isEssential(String name) {
    return OperatingSystem.CURRENT.essentialVariables().stream()
        .anyMatch(essential -> isSame(essential, name));
  }

  /** The variables that add arguments to a JVM, where they are set. */
  public Map<String, String> javaOptions() {
    Map<String, String> options = new LinkedHashMap<>();
    for (String name : OPTION_VARIABLES) {
      String value = get(name);
      if (value != null) {
        options.put(name, value);
      }
    }
    return options;
  }

  /**
   * A JVM with no locale reads its variables, directory and arguments as ASCII. Where they are not,
   * this process's encoding stays even in a cleared environment.
   */
  Environment ableToDecode(List<List<?>> arguments) {
    if (variables.containsKey("LC_CTYPE")
        || LOCALE_VARIABLES.stream().anyMatch(name -> get(name) != null)
        || ("" + arguments + directory + variables).chars().allMatch(c -> c < 128)) {
      return this;
    }
    for (String name : LOCALE_VARIABLES) {
      String locale = System.getenv().getOrDefault(name, "");
      if (!locale.isEmpty()) {
        Map<String, @Nullable String> more = new LinkedHashMap<>(variables);
        more.put("LC_CTYPE", locale);
        return new Environment(directory, more, clear);
      }
    }
    return this;
  }

  public void applyTo(ProcessBuilder builder) {
    builder.directory(directory.toFile());
    // Changed in place: a copy would decode and encode the inherited bytes.
    Map<String, String> inherited = builder.environment();
    if (clear) {
      inherited.keySet().removeIf(name -> !isEssential(name));
    }
    variables.forEach(
        (name, value) -> {
          inherited.keySet().removeIf(other -> isSame(name, other));
          if (value != null) {
            NativeText.check(name + "=" + value, "the variable " + name);
            inherited.put(name, value);
          }
        });
  }
}
