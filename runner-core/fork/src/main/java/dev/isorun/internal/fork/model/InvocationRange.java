package dev.isorun.internal.fork.model;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Some of the invocations or dynamic tests of a method, whose number nobody knows before they run:
 * {@code count} children, from index {@code from}, of the container at {@code path}.
 *
 * @param endless whether the children after these are wanted too, in further ranges
 */
public record InvocationRange(List<Integer> path, int from, int count, boolean endless) {
  /** Invocations per range. A larger range needs fewer forks, but takes JUnit longer to select. */
  private static final int SPAN = 2048;

  public static final InvocationRange ALL = after(List.of(0), SPAN);

  /**
   * Starts at the first invocation, and gives each later one a range, and so a fork, of its own.
   */
  public static final InvocationRange ONE_BY_ONE = after(List.of(0), 1);

  /** The range of the single invocation or container with these indices. */
  public static InvocationRange exactly(List<Integer> indices) {
    int last = indices.size() - 1;
    return new InvocationRange(List.copyOf(indices.subList(0, last)), indices.get(last), 1, false);
  }

  private static InvocationRange after(List<Integer> position, int count) {
    int last = position.size() - 1;
    return new InvocationRange(
        List.copyOf(position.subList(0, last)), position.get(last) + 1, count, true);
  }

  /** The indices of its first child. */
  public List<Integer> first() {
    return Stream.concat(path.stream(), Stream.of(from)).toList();
  }

  /** Whether the invocation with these indices is in this range, or inside a container that is. */
  public boolean holds(List<Integer> indices) {
    int depth = path.size();
    return indices.size() > depth
        && indices.subList(0, depth).equals(path)
        && indices.get(depth) >= from
        && indices.get(depth) - from < count;
  }

  /**
   * The next range, if this one ran to its last index; {@code lastChild} is the highest that ran.
   */
  public List<InvocationRange> next(int lastChild) {
    return endless && lastChild == from + count - 1
        ? List.of(new InvocationRange(path, from + count, count, true))
        : List.of();
  }

  /** What is left of it when the JVM died at {@code position}, which lies within it. */
  public List<InvocationRange> resumeAfter(List<Integer> position) {
    List<InvocationRange> rest = new ArrayList<>();
    for (int depth = position.size(); depth > path.size() + 1; depth--) {
      rest.add(after(position.subList(0, depth), SPAN));
    }
    if (endless) {
      rest.add(after(position.subList(0, path.size() + 1), count));
    }
    return rest;
  }

  /** Whether it would begin only after {@code position}. */
  public boolean follows(List<Integer> position) {
    List<Integer> first = first();
    for (int i = 0; i < Math.min(first.size(), position.size()); i++) {
      if (!first.get(i).equals(position.get(i))) {
        return first.get(i) > position.get(i);
      }
    }
    return false;
  }
}
