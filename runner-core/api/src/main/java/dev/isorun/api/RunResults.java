package dev.isorun.api;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The results of {@link IsolatedTestRunner#run}. */
public final class RunResults {
  private final List<ConfigResult> results;

  RunResults(List<ConfigResult> results) {
    this.results = List.copyOf(results);
  }

  /** One for each config, in the order of registration. */
  public List<ConfigResult> all() {
    return results;
  }

  /**
   * @throws IllegalArgumentException if no config had this name
   */
  public ConfigResult get(String name) {
    return results.stream()
        .filter(result -> result.name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "no config '"
                        + name
                        + "' (known: "
                        + results.stream().map(ConfigResult::name).collect(Collectors.joining(", "))
                        + ")"));
  }

  /** Whether none failed, crashed or timed out. */
  public boolean passed() {
    return results.stream().noneMatch(result -> result.status().isFailure());
  }

  /**
   * @throws AssertionError unless {@link #passed}, with each failure as a suppressed exception
   */
  public void assertPassed() {
    if (!passed()) {
      AssertionError error = new AssertionError(toString());
      results.forEach(result -> result.failure().ifPresent(error::addSuppressed));
      throw error;
    }
  }

  /** The counts, then a line for each failure. */
  @Override
  public String toString() {
    Map<ConfigResult.Status, Long> counts =
        results.stream()
            .collect(
                Collectors.groupingBy(ConfigResult::status, TreeMap::new, Collectors.counting()));
    StringBuilder text =
        new StringBuilder(results.size() + (results.size() == 1 ? " config" : " configs"));
    counts.forEach(
        (status, count) ->
            text.append(
                ", " + count + " " + status.name().toLowerCase(Locale.ROOT).replace('_', ' ')));
    results.stream()
        .filter(result -> result.status().isFailure())
        .forEach(result -> text.append("\n  ").append(result));
    return text.toString();
  }
}
