package dev.isorun.internal.fork.model;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An id, split before the indices at its end: {@code Foo#bar} and 2, 3 for {@code Foo#bar[2][3]}.
 */
public record IndexedId(String base, List<Integer> indices) {
  private static final int MAX_DIGITS = 9;

  public static IndexedId parse(String id) {
    Deque<Integer> indices = new ArrayDeque<>();
    int end = id.length();
    while (end > 0 && id.charAt(end - 1) == ']') {
      int open = id.lastIndexOf('[', end - 1);
      String digits = id.substring(open + 1, end - 1);
      if (open < 1
          || digits.isEmpty()
          || digits.length() > MAX_DIGITS
          || !digits.chars().allMatch(c -> c >= '0' && c <= '9')) {
        break;
      }
      indices.addFirst(Integer.valueOf(digits));
      end = open;
    }
    return new IndexedId(id.substring(0, end), List.copyOf(indices));
  }

  /** The id with only its first {@code depth} indices. */
  public String upTo(int depth) {
    StringBuilder id = new StringBuilder(base);
    indices.subList(0, depth).forEach(index -> id.append('[').append(index).append(']'));
    return id.toString();
  }

  /** The entry for this id, or else for the nearest id above it. */
  public <T> @Nullable T findIn(Map<String, T> byId) {
    for (int depth = indices.size(); depth >= 0; depth--) {
      T found = byId.get(upTo(depth));
      if (found != null) {
        return found;
      }
    }
    return null;
  }

  @Override
  public String toString() {
    return upTo(indices.size());
  }
}
