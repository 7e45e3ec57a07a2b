package dev.isorun.internal.runner.config;

import dev.isorun.internal.fork.base.UsageException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the cells of a matrix that no exclude forbids, by backtracking. The values of all axes are
 * numbered in one sequence, and a row holds one such number per axis, or {@link #OPEN}.
 */
final class CellSearch {
  static final int OPEN = -1;

  private static final int MAX_CELLS = 10_000;
  private static final int MAX_AXES = 1_000;
  private static final int MAX_VALUES = 2 * MAX_CELLS;

  // Excludes can state any satisfiability problem, so the search needs a bound of its own.
  private static final long MAX_STEPS = 200_000_000;

  private record Value(int axis, String name, @Nullable String text) {}

  private final boolean pairwise;
  private final List<Value> values = new ArrayList<>();
  private final List<int[]> valuesByAxis = new ArrayList<>();
  private final List<List<int[]>> excludesByValue = new ArrayList<>();
  private final int[] axisOrder;
  private long steps;

  CellSearch(Matrix matrix) {
    pairwise = matrix.pairwise();
    Map<String, Map<@Nullable String, Integer>> numbers = new HashMap<>();
    matrix.axes().forEach((name, texts) -> numbers.put(name, addAxis(name, texts)));
    if (valuesByAxis.size() > MAX_AXES || values.size() > MAX_VALUES) {
      throw new UsageException("the matrix has over 1,000 axes or 20,000 values: leave some out");
    }
    int[] mentions = new int[valuesByAxis.size()];
    for (SortedMap<String, @Nullable String> exclude : matrix.exclude()) {
      int[] members =
          exclude.entrySet().stream()
              .mapToInt(
                  member ->
                      numbers
                          .getOrDefault(member.getKey(), Collections.emptyMap())
                          .getOrDefault(member.getValue(), OPEN))
              .toArray();
      // A later axis may have replaced the value that an exclude names.
      if (Arrays.stream(members).noneMatch(member -> member == OPEN)) {
        for (int member : members) {
          excludesByValue.get(member).add(members);
          mentions[axisOf(member)]++;
        }
      }
    }
    // Excluded axes go first, so that a dead end shows before the free axes multiply it.
    axisOrder =
        IntStream.range(0, mentions.length)
            .boxed()
            .sorted(Comparator.comparingInt(axis -> -mentions[axis]))
            .mapToInt(Integer::intValue)
            .toArray();
  }

  private Map<@Nullable String, Integer> addAxis(String name, List<@Nullable String> texts) {
    Map<@Nullable String, Integer> numbers = new HashMap<>();
    int first = values.size();
    for (String text : texts) {
      numbers.put(text, values.size());
      values.add(new Value(valuesByAxis.size(), name, text));
      excludesByValue.add(new ArrayList<>());
    }
    valuesByAxis.add(IntStream.range(first, values.size()).toArray());
    return numbers;
  }

  static void checkCount(int cells, boolean pairwise) {
    if (cells > MAX_CELLS) {
      throw new UsageException(
          "the matrix has over 10,000 cells: use fewer values"
              + (pairwise ? "" : ", or --pairwise"));
    }
  }

  int valueCount() {
    return values.size();
  }

  int axisOf(int value) {
    return values.get(value).axis();
  }

  int[] valuesOf(int axis) {
    return valuesByAxis.get(axis);
  }

  /** The product, less what is excluded. */
  List<int[]> all() {
    List<int[]> rows = new ArrayList<>();
    fill(
        openRow(),
        0,
        (row, axis) -> valuesOf(axis),
        row -> {
          rows.add(row.clone());
          checkCount(rows.size(), pairwise);
          return false;
        });
    return rows;
  }

  /**
   * The first allowed row that holds two values, if there is one.
   *
   * @param preference given a partial row and an open axis, that axis's values in the order to try
   */
  int @Nullable [] rowWith(int first, int second, BiFunction<int[], Integer, int[]> preference) {
    int[] row = openRow();
    return place(row, first) && place(row, second) && fill(row, 0, preference, full -> true)
        ? row
        : null;
  }

  List<SortedMap<String, @Nullable String>> cells(List<int[]> rows) {
    return rows.stream().sorted(Arrays::compare).map(this::cell).toList();
  }

  long steps() {
    return steps;
  }

  /** Counts work towards the bound. */
  void spend(long work) {
    steps += work;
    if (steps > MAX_STEPS) {
      throw new UsageException(
          "the matrix is too large to work out: use fewer axes, values or excludes");
    }
  }

  private SortedMap<String, @Nullable String> cell(int[] row) {
    SortedMap<String, @Nullable String> cell = new TreeMap<>();
    for (int value : row) {
      cell.put(values.get(value).name(), values.get(value).text());
    }
    return Collections.unmodifiableSortedMap(cell);
  }

  private int[] openRow() {
    int[] row = new int[axisOrder.length];
    Arrays.fill(row, OPEN);
    return row;
  }

  /** Fills the open axes in every allowed way, until {@code stopAt} accepts a row. */
  private boolean fill(
      int[] row, int depth, BiFunction<int[], Integer, int[]> preference, Predicate<int[]> stopAt) {
    if (depth == axisOrder.length) {
      return stopAt.test(row);
    }
    int axis = axisOrder[depth];
    if (row[axis] != OPEN) {
      return fill(row, depth + 1, preference, stopAt);
    }
    for (int value : preference.apply(row, axis)) {
      if (place(row, value) && fill(row, depth + 1, preference, stopAt)) {
        return true;
      }
    }
    row[axis] = OPEN;
    return false;
  }

  /** Puts a value in the row, and says whether the row is still allowed. */
  private boolean place(int[] row, int value) {
    row[axisOf(value)] = value;
    spend(1L + excludesByValue.get(value).size());
    for (int[] exclude : excludesByValue.get(value)) {
      if (holdsAll(row, exclude)) {
        return false;
      }
    }
    return true;
  }

  private boolean holdsAll(int[] row, int[] members) {
    for (int member : members) {
      if (row[axisOf(member)] != member) {
        return false;
      }
    }
    return true;
  }
}
