package dev.isorun.internal.runner.report;

import static java.util.stream.Collectors.joining;

import dev.isorun.internal.runner.results.MatrixRow;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.results.Summary;
import dev.isorun.internal.worker.protocol.TestId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Lays out tests by cells in the first form that fits: columns headed by their values, columns of
 * one character with a key, or only counts.
 */
final class TextGrid {
  private static final String CODES = "abcdefghijklmnopqrstuvwxyz0123456789";
  private static final int MOST_BLOCKS = 4;

  private static final Pattern NUMBER = Pattern.compile("\\d+");

  /** A test's status by the index of the cell; null, or past the end, where it has none. */
  record Row(String test, List<@Nullable Status> statuses) {
    @Nullable Status at(int cell) {
      return cell < statuses.size() ? statuses.get(cell) : null;
    }
  }

  private final List<Map<String, @Nullable String>> cells = new ArrayList<>();
  private final Map<String, Integer> indices = new HashMap<>();

  /** A form of the row that shares its cells with all other rows. */
  Row row(MatrixRow row) {
    List<@Nullable Status> statuses = new ArrayList<>();
    for (MatrixRow.Verdict verdict : row.verdicts()) {
      StringBuilder key = new StringBuilder();
      verdict
          .cell()
          .forEach((axis, value) -> key.append(axis + "\0" + MatrixRow.label(value) + "\0"));
      int index = indices.computeIfAbsent(key.toString(), unseen -> cells.size());
      if (index == cells.size()) {
        cells.add(verdict.cell());
      }
      while (statuses.size() <= index) {
        statuses.add(null);
      }
      statuses.set(index, verdict.status());
    }
    return new Row(ReportText.oneLine(row.test()), statuses);
  }

  List<String> lines(List<Row> rows, int width) {
    List<Integer> columns = new ArrayList<>();
    SortedSet<String> axes = new TreeSet<>();
    for (int i = 0; i < cells.size(); i++) {
      int cell = i;
      if (rows.stream().anyMatch(row -> row.at(cell) != null)) {
        columns.add(cell);
        axes.addAll(cells.get(cell).keySet());
      }
    }
    Layout layout = new Layout(rows, List.copyOf(axes), columns, width);
    int room = width - layout.nameWidth - 2;
    if (columns.size() > room * MOST_BLOCKS) {
      return layout.counts();
    }
    layout.sortColumns();
    if (columns.stream().mapToInt(cell -> layout.widthOf(cell) + 1).sum() - 1 <= room) {
      return layout.spelledOut();
    }
    boolean codable = axes.stream().allMatch(axis -> layout.values(axis).size() <= CODES.length());
    return codable ? layout.coded(room) : layout.counts();
  }

  private static String mark(@Nullable Status status) {
    return status == null
        ? " "
        : switch (status) {
          case PASSED -> ".";
          case FAILED -> "F";
          case CRASHED -> "C";
          case TIMED_OUT -> "T";
          case SKIPPED -> "s";
          case FLAKY -> "~";
          case NOT_RUN -> "-";
        };
  }

  private static String pad(String text, int width) {
    return text + " ".repeat(Math.max(0, width - text.length()));
  }

  private final class Layout {
    private final List<Row> rows;
    private final List<String> axes;
    private final List<Integer> columns;
    private final List<String> names;
    private final int width;
    private final int nameWidth;

    Layout(List<Row> rows, List<String> axes, List<Integer> columns, int width) {
      this.rows = rows;
      this.axes = axes;
      this.columns = columns;
      this.width = width;
      List<String> plain = rows.stream().map(row -> TestId.parse(row.test()).shortened()).toList();
      names =
          plain.stream().distinct().count() == rows.size()
              ? plain
              : rows.stream().map(Row::test).toList();
      int longest =
          Math.max(
              names.stream().mapToInt(String::length).max().orElse(0),
              axes.stream().mapToInt(String::length).max().orElse(0));
      nameWidth = Math.min(longest, width / 2);
    }

    /** Numbers go by their value, so that 8 comes before 16. */
    void sortColumns() {
      for (int i = axes.size() - 1; i >= 0; i--) {
        String axis = axes.get(i);
        columns.sort(
            Comparator.comparing(
                cell ->
                    NUMBER
                        .matcher(value(axis, cell))
                        .replaceAll(n -> "0".repeat(Math.max(0, 20 - n.group().length())) + "$0")));
      }
    }

    int widthOf(int cell) {
      return axes.stream().mapToInt(axis -> value(axis, cell).length()).max().orElse(1);
    }

    List<String> values(String axis) {
      return columns.stream()
          .map(cell -> value(axis, cell))
          .filter(value -> !value.isEmpty())
          .distinct()
          .toList();
    }

    List<String> spelledOut() {
      List<String> lines = new ArrayList<>();
      for (String axis : axes) {
        lines.add(line(axis, columns, cell -> pad(value(axis, cell), widthOf(cell) + 1)));
      }
      for (int i = 0; i < rows.size(); i++) {
        Row row = rows.get(i);
        lines.add(line(names.get(i), columns, cell -> pad(mark(row.at(cell)), widthOf(cell) + 1)));
      }
      lines.add(legend());
      return lines;
    }

    List<String> coded(int room) {
      List<String> lines = new ArrayList<>();
      for (int from = 0; from < columns.size(); from += room) {
        List<Integer> block = columns.subList(from, Math.min(columns.size(), from + room));
        for (String axis : axes) {
          List<String> values = values(axis);
          lines.add(line(axis, block, cell -> code(values.indexOf(value(axis, cell)))));
        }
        for (int i = 0; i < rows.size(); i++) {
          Row row = rows.get(i);
          lines.add(line(names.get(i), block, cell -> mark(row.at(cell))));
        }
        lines.add("");
      }
      for (String axis : axes) {
        List<String> values = values(axis);
        lines.add(
            ReportText.oneLine(axis)
                + ": "
                + values.stream()
                    .map(value -> code(values.indexOf(value)) + "=" + value)
                    .collect(joining(" ")));
      }
      lines.add(legend());
      return lines;
    }

    List<String> counts() {
      List<String> lines = new ArrayList<>();
      lines.add(columns.size() + " cells do not fit in " + width + " columns; --html shows them");
      for (int i = 0; i < rows.size(); i++) {
        Map<Status, Integer> counts = new EnumMap<>(Status.class);
        rows.get(i).statuses().stream()
            .filter(Objects::nonNull)
            .forEach(status -> counts.merge(status, 1, Integer::sum));
        lines.add(name(names.get(i)) + StatusText.counts(Summary.of(counts)));
      }
      return lines;
    }

    private String legend() {
      return Arrays.stream(Status.values())
          .filter(status -> rows.stream().anyMatch(row -> row.statuses().contains(status)))
          .map(status -> mark(status) + " " + StatusText.of(status))
          .collect(joining(", ", "(", ")"));
    }

    private String code(int index) {
      return index < 0 ? " " : CODES.substring(index, index + 1);
    }

    /** Empty where the cell lacks the axis. */
    private String value(String axis, int cell) {
      Map<String, @Nullable String> values = cells.get(cell);
      return values.containsKey(axis) ? ReportText.oneLine(MatrixRow.label(values.get(axis))) : "";
    }

    private String line(String name, List<Integer> block, IntFunction<String> text) {
      return (name(name) + block.stream().map(text::apply).collect(joining())).stripTrailing();
    }

    /** The end of an id is what tells it from its neighbours. */
    private String name(String name) {
      return pad(ReportText.tail(ReportText.oneLine(name), nameWidth), nameWidth + 2);
    }
  }
}
