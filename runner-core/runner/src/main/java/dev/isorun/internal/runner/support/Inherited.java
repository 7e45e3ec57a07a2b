package dev.isorun.internal.runner.support;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The variables of this process, which builds and forks inherit. What concerns only one request,
 * such as its colours, comes from its {@code RunEnvironment} instead.
 */
public final class Inherited {
  private static final Set<String> VOLATILE =
      Set.of(
          "_",
          "PWD",
          "OLDPWD",
          "SHLVL",
          "COLUMNS",
          "LINES",
          "HYPERFINE_RANDOMIZED_ENVIRONMENT_OFFSET",
          "HYPERFINE_ITERATION");

  private Inherited() {}

  public static Map<String, String> variables() {
    return System.getenv();
  }

  /** Empty if it is not set. */
  public static String get(String name) {
    // Unlike the map, this ignores case on Windows.
    return requireNonNullElse(System.getenv(name), "");
  }

  /** A new key of them all, less what shells and benchmark tools change by themselves. */
  public static Digest digest() {
    SortedMap<String, String> steady = new TreeMap<>(variables());
    // cmd.exe keeps its last exit code and directories in names that begin with "=".
    steady.keySet().removeIf(name -> VOLATILE.contains(name) || name.startsWith("="));
    Digest digest = new Digest();
    steady.forEach((name, value) -> digest.add(name).add(value));
    return digest;
  }
}
