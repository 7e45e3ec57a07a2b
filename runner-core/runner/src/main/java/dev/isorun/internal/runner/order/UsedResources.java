package dev.isorun.internal.runner.order;

import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The ports and files that one test uses, as {@code socket:ADDRESS} or {@code file:PATH}. */
final class UsedResources {
  private static final int MOST_NAMED = 3;

  /** Ports sort before files. */
  private final Set<String> names = new TreeSet<>(Comparator.reverseOrder());

  private final Set<String> used = new HashSet<>();
  private final Set<String> changed = new HashSet<>();

  /** {@code changes} is false for a file that the test only reads. */
  void add(String name, boolean changes) {
    names.add(name);
    used.add(anyHost(name));
    if (changes) {
      changed.add(anyHost(name));
    }
  }

  /**
   * The first few that both use and at least one changes. Two readers cannot disturb each other.
   */
  List<String> contestedWith(UsedResources other) {
    return names.stream()
        .filter(
            name -> {
              String key = anyHost(name);
              return (changed.contains(key) ? other.used : other.changed).contains(key);
            })
        .limit(MOST_NAMED)
        .toList();
  }

  /** A port that is bound on all addresses collides with the same port on one. */
  private static String anyHost(String name) {
    return name.replaceFirst("^socket:.*:", "socket:");
  }
}
