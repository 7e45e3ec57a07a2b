package dev.isorun.internal.runner.order.state;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.runner.results.Finding;
import dev.isorun.internal.runner.results.Secrets;
import dev.isorun.internal.worker.state.ProbeProtocol;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * A root that the culprits leave changed.
 *
 * @param clean as it is before they run
 * @param dirty as it is after them
 * @param paths where the two differ, nearest first; empty if it is an equal but other object
 * @param mutated whether it changes even when its class has been initialized before they run
 */
record Candidate(
    String name, Snapshot.Root clean, Snapshot.Root dirty, List<String> paths, boolean mutated) {
  /**
   * Finds them, the likeliest first.
   *
   * @param alone the end of the subject's own JVM
   * @param polluted just before the subject, after the culprits
   * @param start before the culprits, with the classes initialized ahead
   * @param later in that same JVM, after the culprits
   */
  static List<Candidate> find(Snapshot alone, Snapshot polluted, Snapshot start, Snapshot later) {
    Set<String> names = new LinkedHashSet<>(polluted.roots().keySet());
    names.addAll(start.roots().keySet());
    List<Candidate> candidates = new ArrayList<>();
    for (String name : names) {
      Snapshot.Root own = alone.find(name);
      Snapshot.Root clean = start.find(name) != null ? start.find(name) : own;
      Snapshot.Root dirty = polluted.find(name);
      Snapshot.Root same = start.find(name) != null ? later.find(name) : null;
      if (clean == null || dirty == null) {
        continue;
      }
      List<String> inOneJvm = same == null ? List.of() : clean.differences(same);
      // What differs between any two JVMs, such as a start time, says nothing.
      List<String> paths =
          clean.differences(dirty).stream()
              .filter(
                  path ->
                      inOneJvm.contains(path)
                          || (own != null && Objects.equals(own.text(path), clean.text(path))))
              .toList();
      boolean mutated = same != null && (same.replaced() || !inOneJvm.isEmpty());
      if (!paths.isEmpty()) {
        candidates.add(new Candidate(name, clean, dirty, paths, mutated));
      } else if (same != null && mutated) {
        candidates.add(new Candidate(name, clean, same, inOneJvm, true));
      }
    }
    // What the subject itself changes in the same way, as a cache that fills, comes last.
    candidates.sort(Comparator.comparing(candidate -> candidate.isAlsoIn(alone)));
    return candidates;
  }

  private boolean isAlsoIn(Snapshot alone) {
    Snapshot.Root own = alone.find(name);
    return own != null
        && paths.stream().anyMatch(path -> !Objects.equals(own.text(path), clean.text(path)));
  }

  /** Whether simple values from the clean JVM, put in their places, undo all of the change. */
  boolean isAssignable() {
    return !paths.isEmpty()
        && paths.stream()
            .allMatch(
                path -> {
                  Snapshot.Value from = clean.values().get(path);
                  Snapshot.Value to = dirty.values().get(path);
                  return from != null
                      && to != null
                      && !to.code().equals(ProbeProtocol.NO_SLOT)
                      && !from.code().equals(ProbeProtocol.NO_SLOT)
                      && !from.code().equals(ProbeProtocol.NO_CODE);
                });
  }

  /** {@code alone} knows the values that the JVM only works out when it is first asked. */
  Finding.State describe(Finding.Confirmation confirmation, Snapshot alone, Secrets secrets) {
    String path = paths.isEmpty() ? Snapshot.SELF : paths.get(0);
    String before = shown(clean, path);
    String after = paths.isEmpty() ? "another " + shown(dirty, path) : shown(dirty, path);
    Snapshot.Root own = alone.find(name);
    if (name.equals("java.util.TimeZone.default") && before.equals("unset") && own != null) {
      before = shown(own, path);
    }
    String field = name.substring(name.lastIndexOf('.') + 1);
    String whole =
        clean.owner() == null
            ? null
            : secrets.scrub(field + path.substring(Snapshot.SELF.length()));
    if (Secrets.isSecret(name) || Secrets.isSecret(path.replaceAll("[\"\\]]", ""))) {
      before = before.startsWith("\"") ? Secrets.MASK : before;
      after = after.startsWith("\"") ? Secrets.MASK : after;
    }
    return new Finding.State(
        name, whole, secrets.scrub(before), secrets.scrub(after), confirmation);
  }

  private String shown(Snapshot.Root root, String path) {
    String size = root.text(path + ".size");
    return requireNonNullElse(root.text(path), "absent") + (size == null ? "" : " of " + size);
  }
}
