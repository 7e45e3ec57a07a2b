package dev.isorun.internal.runner.order.state;

import dev.isorun.internal.runner.order.search.Shrinker;
import dev.isorun.internal.runner.order.search.Suspects;
import dev.isorun.internal.worker.state.ProbeProtocol;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Finds the smallest part of a list of changes whose undoing gives the subject its verdict back. It
 * narrows by origin, then by static field, then by value, then by the entries of a container.
 */
final class ChangeNarrower {
  private static final int ROOTS_TRIED_SINGLY = 6;

  private final String subjectClass;
  private final Predicate<List<Change>> undoing;
  private final Map<Set<String>, Boolean> tried = new HashMap<>();

  /** {@code undoing} says whether undoing some changes restores the verdict. */
  ChangeNarrower(String subjectClass, Predicate<List<Change>> undoing) {
    this.subjectClass = subjectClass;
    this.undoing = undoing;
  }

  /** Empty if no part that was tried does it. */
  List<Change> narrow(List<Change> changes) {
    List<Change> ranked =
        changes.stream()
            .filter(Change::isRestorable)
            .sorted(Comparator.comparing(this::tier).thenComparing(change -> -nearness(change)))
            .toList();
    List<List<Change>> attempts = new ArrayList<>(groups(ranked, this::tier));
    attempts.add(ranked);
    // Undoing one change can break the subject, and so hide that undoing another one cures it.
    groups(ranked, Change::root).stream().limit(ROOTS_TRIED_SINGLY).forEach(attempts::add);
    return attempts.stream()
        .filter(some -> !some.isEmpty() && cures(some))
        .findFirst()
        .map(some -> toEntries(shrink(shrink(some, Change::root), Change::unit)))
        .orElse(List.of());
  }

  /** A library that shares the subject's packages is the project itself, in a jar. */
  private ProbeProtocol.Origin tier(Change change) {
    boolean isOwn = change.origin() == ProbeProtocol.Origin.LIBRARY && nearness(change) >= 3;
    return isOwn ? ProbeProtocol.Origin.PROJECT : change.origin();
  }

  private int nearness(Change change) {
    return Arrays.mismatch(change.root().split("\\."), (subjectClass + ".?").split("\\."));
  }

  private List<Change> shrink(List<Change> changes, Function<Change, Object> groupOf) {
    // The shrinker tries the end of a list first.
    List<List<Change>> groups = Suspects.reversed(groups(changes, groupOf));
    return flatten(Suspects.reversed(Shrinker.shrink(groups, 1, some -> cures(flatten(some)))));
  }

  /** Replaces the entries of each container by the one that matters, or else by the container. */
  private List<Change> toEntries(List<Change> changes) {
    List<List<Change>> units = new ArrayList<>(groups(changes, Change::unit));
    for (int i = 0; i < units.size(); i++) {
      List<Change> all = units.get(i);
      List<Change> entries = all;
      while (entries.size() > 1) {
        entries = halfThatCures(entries, units, i);
      }
      boolean isContainer = all.get(0).place().find("sizeBefore") != null;
      units.set(
          i,
          entries.isEmpty()
              ? List.of(isContainer ? Change.ofContainer(all) : all.get(0))
              : entries);
    }
    return flatten(units);
  }

  private List<Change> halfThatCures(List<Change> entries, List<List<Change>> units, int index) {
    int middle = entries.size() / 2;
    for (List<Change> half :
        List.of(entries.subList(middle, entries.size()), entries.subList(0, middle))) {
      List<List<Change>> trial = new ArrayList<>(units);
      trial.set(index, half);
      if (cures(flatten(trial))) {
        return half;
      }
    }
    return List.of();
  }

  private boolean cures(List<Change> changes) {
    Set<String> keys = changes.stream().map(Change::key).collect(Collectors.toSet());
    return tried.computeIfAbsent(keys, unused -> undoing.test(changes));
  }

  private static List<List<Change>> groups(List<Change> changes, Function<Change, Object> groupOf) {
    return List.copyOf(
        changes.stream()
            .collect(Collectors.groupingBy(groupOf, LinkedHashMap::new, Collectors.toList()))
            .values());
  }

  private static List<Change> flatten(List<List<Change>> groups) {
    return groups.stream().flatMap(List::stream).toList();
  }
}
