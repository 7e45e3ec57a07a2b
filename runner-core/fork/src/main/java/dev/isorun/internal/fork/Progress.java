package dev.isorun.internal.fork;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How far a fork has got with one discovered test, and so what is left for another fork. */
final class Progress {
  /** More than one when several windows of the test are wanted. */
  final List<Target> targets = new ArrayList<>();

  /** It has finished, or has been given a verdict. */
  boolean settled;

  /** The indices of the last of its invocations that started; null before the test itself has. */
  @Nullable List<Integer> position;

  private final Map<List<Integer>, Integer> lastChild = new HashMap<>();

  TestInfo test() {
    return targets.get(0).test();
  }

  /** The indices of an id at or beneath this test, counted from the test. */
  List<Integer> indicesOf(String id) {
    return IndexedId.parse("_" + id.substring(test().id().length())).indices();
  }

  void started(String id) {
    position = indicesOf(id);
    if (!position.isEmpty()) {
      int last = position.size() - 1;
      List<Integer> parent = position.subList(0, last);
      for (Target target : targets) {
        if (target.window() != null && target.window().path().equals(parent)) {
          lastChild.put(target.window().path(), position.get(last));
        }
      }
    }
  }

  /** Engines that cannot select an invocation run all of them. */
  boolean wants(String id) {
    List<Integer> indices = indicesOf(id);
    return indices.isEmpty()
        || targets.stream()
            .anyMatch(t -> t.window() == null || t.isDivisible() || t.window().holds(indices));
  }

  /** Whether some of it ran and the rest cannot be selected. */
  boolean isStranded() {
    return !settled && position != null && !targets.get(0).isDivisible();
  }

  List<Target> remaining() {
    List<Target> remaining = new ArrayList<>();
    for (Target target : targets) {
      if (position == null && !settled) {
        remaining.add(target);
      } else if (target.isDivisible()) {
        rest(target.window()).forEach(window -> remaining.add(target.within(window)));
      }
    }
    return remaining;
  }

  private List<Window> rest(@Nullable Window window) {
    if (!settled && position != null) {
      if (position.isEmpty()) {
        return List.of(window == null ? Window.ALL : window);
      }
      if (window == null || window.holds(position)) {
        return requireNonNullElse(window, Window.ALL).resumeAfter(position);
      }
      if (window.follows(position)) {
        return List.of(window);
      }
    }
    return window == null ? List.of() : window.next(lastChild.getOrDefault(window.path(), 0));
  }
}
