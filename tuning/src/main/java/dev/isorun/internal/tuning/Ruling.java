package dev.isorun.internal.tuning;

import java.util.List;

/**
 * A rule's answer, and why.
 *
 * @param variables the set variables that led to it
 */
public record Ruling<T>(T value, String reason, List<String> variables) {
  static <T> Ruling<T> of(T value, String reason, String... variables) {
    return new Ruling<>(value, reason, List.of(variables));
  }
}
