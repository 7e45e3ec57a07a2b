package dev.isorun.internal.runner.support;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.Set;

/** Shortens a list of names for a message. */
public final class Names {
  private Names() {}

  /** The name, or else the first of {@code name-2}, {@code name-3} and so on that it can add. */
  public static String unused(String name, Set<String> taken) {
    String free = name;
    for (int number = 2; !taken.add(free); number++) {
      free = name + "-" + number;
    }
    return free;
  }

  /** As in {@code a, b and 3 more}. {@code names} may hold just the first of the {@code total}. */
  public static String some(Collection<String> names, int total, int most) {
    String named = names.stream().limit(most).collect(joining(", "));
    return total > most ? named + " and " + (total - most) + " more" : named;
  }
}
