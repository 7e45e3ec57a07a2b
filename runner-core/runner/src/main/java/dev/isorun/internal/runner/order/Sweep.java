package dev.isorun.internal.runner.order;

import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.runner.order.search.Result;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A run of the subject after each group of tests, which stops once it has the wanted result. */
final class Sweep extends TrialResults {
  private final Target subject;
  private final Result wanted;
  private final Map<Target, Integer> groupOf = new HashMap<>();
  private final SortedMap<Integer, Result> afterGroup = new TreeMap<>();
  private int group;

  Sweep(List<List<Target>> groups, Target subject, Result wanted) {
    super(
        groups.stream()
            .filter(tests -> !tests.isEmpty())
            .flatMap(tests -> Stream.concat(tests.stream(), Stream.of(subject)))
            .toList());
    this.subject = subject;
    this.wanted = wanted;
    for (int i = 0; i < groups.size(); i++) {
      for (Target test : groups.get(i)) {
        groupOf.put(test, i);
      }
    }
  }

  @Override
  void begins(Target test) {
    if (!test.equals(subject)) {
      if (afterGroup.get(group) == wanted) {
        stop();
      }
      group = groupOf.getOrDefault(test, group);
    }
  }

  @Override
  void ends(Target test, Result result) {
    if (test.equals(subject)) {
      afterGroup.merge(group, result, Result::and);
    }
  }

  /** The first group after which the subject had the wanted result, or -1. */
  int hit() {
    return afterGroup.entrySet().stream()
        .filter(entry -> entry.getValue() == wanted)
        .mapToInt(Map.Entry::getKey)
        .findFirst()
        .orElse(-1);
  }

  /** The last group of which a test started. */
  int reached() {
    return group;
  }
}
