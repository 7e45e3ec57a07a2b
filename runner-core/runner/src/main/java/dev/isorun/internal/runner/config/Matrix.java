package dev.isorun.internal.runner.config;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.touch.Touch;
import dev.isorun.internal.worker.protocol.TestId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The environments that every test runs in. A null value unsets its variable.
 *
 * @param axes the values of each variable
 * @param include cells to add as they are, whatever {@code exclude} says
 * @param exclude combinations of values that no cell of the product may hold
 * @param pairwise whether cells that hold every pair of values stand in for the product
 */
public record Matrix(
    SortedMap<String, List<@Nullable String>> axes,
    List<SortedMap<String, @Nullable String>> include,
    List<SortedMap<String, @Nullable String>> exclude,
    boolean pairwise) {

  public static final Matrix NONE = new Matrix(new TreeMap<>(), List.of(), List.of(), false);

  /** Drops an axis's repeated values. */
  public Matrix {
    SortedMap<String, List<@Nullable String>> distinct = new TreeMap<>();
    axes.forEach((name, values) -> distinct.put(name, values.stream().distinct().toList()));
    axes = Collections.unmodifiableSortedMap(distinct);
    include = List.copyOf(include);
    exclude = List.copyOf(exclude);
  }

  /**
   * Reads {@code --matrix} options, each {@code K=a,b,c}. A backslash makes a comma, a backslash or
   * a {@code <} after it plain text, and is itself plain text anywhere else.
   */
  public static Matrix parse(List<String> matrixOptions) {
    SortedMap<String, List<@Nullable String>> axes = new TreeMap<>();
    for (String option : matrixOptions) {
      if (!option.contains("=")) {
        throw new UsageException("the matrix axis '" + option + "' has no values: write K=a,b,c");
      }
      Map.Entry<String, String> axis = EnvAssignments.parse(option);
      axes.put(axis.getKey(), split(axis.getValue()));
    }
    return new Matrix(axes, List.of(), List.of(), false);
  }

  /** The same for {@code --matrix-property}. The axis is named {@code -DK}. */
  static Matrix parseProperty(String option) {
    parse(List.of(option));
    return parse(List.of(Touch.PROPERTY + option));
  }

  private static List<@Nullable String> split(String text) {
    List<@Nullable String> values = new ArrayList<>();
    StringBuilder value = new StringBuilder();
    int start = 0;
    for (int i = 0; i <= text.length(); i++) {
      if (i == text.length() || text.charAt(i) == ',') {
        values.add(text.substring(start, i).equals(TestId.UNSET) ? null : value.toString());
        value.setLength(0);
        start = i + 1;
      } else {
        boolean escape =
            text.charAt(i) == '\\'
                && i + 1 < text.length()
                && ",\\<".indexOf(text.charAt(i + 1)) >= 0;
        value.append(text.charAt(escape ? ++i : i));
      }
    }
    return values;
  }

  /**
   * This matrix, with the axes of a later one added or replacing those of the same name. The later
   * axes also apply to included cells, so that every cell has one of the values that the user named
   * last.
   */
  public Matrix then(Matrix later) {
    SortedMap<String, List<@Nullable String>> merged = new TreeMap<>(axes);
    merged.putAll(later.axes);
    boolean eitherPairwise = pairwise || later.pairwise;
    Set<SortedMap<String, @Nullable String>> included = new LinkedHashSet<>();
    for (SortedMap<String, @Nullable String> cell : include) {
      included.addAll(later.around(cell, eitherPairwise));
      CellSearch.checkCount(included.size(), eitherPairwise);
    }
    included.addAll(later.include);
    return new Matrix(
        merged,
        List.copyOf(included),
        Stream.concat(exclude.stream(), later.exclude.stream()).toList(),
        eitherPairwise);
  }

  /** The cell, multiplied by the axes that it does not name; nothing if it lies off an axis. */
  private List<SortedMap<String, @Nullable String>> around(
      SortedMap<String, @Nullable String> cell, boolean pairs) {
    SortedMap<String, List<@Nullable String>> narrowed = new TreeMap<>(axes);
    for (Map.Entry<String, @Nullable String> fixed : cell.entrySet()) {
      List<@Nullable String> replaced =
          narrowed.put(fixed.getKey(), Collections.singletonList(fixed.getValue()));
      if (replaced != null && !replaced.contains(fixed.getValue())) {
        return List.of();
      }
    }
    return new Matrix(narrowed, List.of(), List.of(), pairs).cells();
  }

  public Matrix withPairwise(boolean pairwise) {
    return new Matrix(axes, include, exclude, pairwise);
  }

  /**
   * Every cell, the same each time: by axis name and then in the order of the values, with included
   * cells last. No matrix gives one empty cell.
   *
   * @throws UsageException if there are more than 10,000, or all are excluded
   */
  public List<SortedMap<String, @Nullable String>> cells() {
    Set<SortedMap<String, @Nullable String>> cells = new LinkedHashSet<>();
    if (!axes.isEmpty() || include.isEmpty()) {
      CellSearch search = new CellSearch(this);
      cells.addAll(
          search.cells(pairwise && axes.size() > 2 ? PairwiseCover.of(search) : search.all()));
    }
    cells.addAll(include);
    CellSearch.checkCount(cells.size(), pairwise);
    if (cells.isEmpty()) {
      throw new UsageException(
          "the matrix excludes every cell: remove an exclude, or give an axis another value");
    }
    return List.copyOf(cells);
  }
}
