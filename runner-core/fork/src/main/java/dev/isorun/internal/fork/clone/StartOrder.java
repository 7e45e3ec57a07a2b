package dev.isorun.internal.fork.clone;

import static java.util.Objects.requireNonNullElseGet;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reorders a plan's forks, so that each template is needed for one stretch of the run only. */
final class StartOrder {
  /** So many JVMs' templates fit into the pool together, each with and without Mockito. */
  private static final int JVMS_AT_ONCE = 3;

  private StartOrder() {}

  /**
   * Returns the indices of the forks. A group takes the place of its first fork.
   *
   * @param jvms for each fork, what identifies its warm templates, or null
   * @param setUps for each fork, what identifies the set-up that it shares, or null
   */
  static List<Integer> of(
      List<? extends @Nullable Object> jvms, List<? extends @Nullable Object> setUps, int jobs) {
    List<Integer> order = IntStream.range(0, jvms.size()).boxed().toList();
    if (jvms.stream().filter(Objects::nonNull).distinct().count() > JVMS_AT_ONCE) {
      order = groups(order, jvms).stream().flatMap(List::stream).toList();
    }
    // A group's first fork makes the template that the others wait for. So that no job idles
    // meanwhile, it starts before the rest of the groups ahead of it.
    List<Integer> result = new ArrayList<>();
    Deque<List<Integer>> waiting = new ArrayDeque<>();
    for (List<Integer> group : groups(order, setUps)) {
      result.add(group.get(0));
      if (group.size() > 1) {
        waiting.add(group.subList(1, group.size()));
      }
      if (waiting.size() >= jobs) {
        result.addAll(waiting.remove());
      }
    }
    waiting.forEach(result::addAll);
    return result;
  }

  private static Collection<List<Integer>> groups(
      List<Integer> order, List<? extends @Nullable Object> keys) {
    Map<Object, List<Integer>> groups = new LinkedHashMap<>();
    for (int index : order) {
      groups
          .computeIfAbsent(
              requireNonNullElseGet(keys.get(index), Object::new), key -> new ArrayList<>())
          .add(index);
    }
    return groups.values();
  }
}
