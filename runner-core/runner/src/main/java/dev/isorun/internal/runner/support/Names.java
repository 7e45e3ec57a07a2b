package dev.isorun.internal.runner.support;

import static java.util.stream.Collectors.joining;

import java.util.Collection;

/** Shortens a list of names for a message. */
public final class Names {
  private Names() {}

  /** As in {@code a, b and 3 more}. {@code names} may hold just the first of the {@code total}. */
  public static String some(Collection<String> names, int total, int most) {
    String named = names.stream().limit(most).collect(joining(", "));
    return total > most ? named + " and " + (total - most) + " more" : named;
  }
}
