package dev.isorun.internal.fork.run;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.model.InvocationRange;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.worker.protocol.TestId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How far a fork has got with one discovered test, and so what is left for another fork. */
final class InvocationProgress {
  /** More than one when several ranges of the test are wanted. */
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
    List<Integer> all = TestId.parse(id).indices();
    return all.subList(test().parsedId().indices().size(), all.size());
  }

  void started(String id) {
    position = indicesOf(id);
    if (!position.isEmpty()) {
      lastChild.put(position.subList(0, position.size() - 1), position.get(position.size() - 1));
    }
  }

  /** Engines that cannot select an invocation run all of them. */
  boolean wants(String id) {
    List<Integer> indices = indicesOf(id);
    return indices.isEmpty()
        || targets.get(0).isDivisible()
        || targets.stream().anyMatch(t -> t.range() == null || t.range().holds(indices));
  }

  /** Whether any wanted invocation is, or lies inside, the container with these indices. */
  boolean reaches(List<Integer> container) {
    return targets.stream()
        .map(Target::range)
        .anyMatch(
            range ->
                range == null
                    || range.holds(container)
                    || Collections.indexOfSubList(range.path(), container) == 0);
  }

  /** Whether only some invocations of its class were asked for, which need not exist. */
  boolean mayHaveNoInvocations() {
    return targets.stream()
        .allMatch(target -> target.range() != null && target.isInClassTemplate());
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
        rest(target.range()).forEach(range -> remaining.add(target.within(range)));
      }
    }
    return remaining;
  }

  private List<InvocationRange> rest(@Nullable InvocationRange range) {
    if (!settled && position != null) {
      if (position.isEmpty()) {
        return List.of(range == null ? InvocationRange.ALL : range);
      }
      if (range == null || range.holds(position)) {
        return requireNonNullElse(range, InvocationRange.ALL).resumeAfter(position);
      }
      if (range.follows(position)) {
        return List.of(range);
      }
    }
    return range == null ? List.of() : range.next(lastChild.getOrDefault(range.path(), 0));
  }
}
