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
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lays out tests by cells in the first form that fits: columns headed by their values, columns of
 * one character with a key, or only counts.
 */
final class TextGrid {
  private static final String CODES = "abcdefghijklmnopqrstuvwxyz0123456789";
  private static final int MOST_BLOCKS = 4;
  private static final Pattern NUMBER = Pattern.compile("\\d+");

  /** A cell, by its value on each of the axes. That is empty where the cell lacks the axis. */
  private record Column(List<String> values) {
    int width() {
      return values.stream().mapToInt(String::length).max().orElse(1);
    }
  }

  private record Row(String name, Map<Column, Status> statuses) {}

  private final List<String> axes;
  private final List<Row> rows = new ArrayList<>();
  private final List<Column> columns;
  private final int width;
  private final int nameWidth;

  TextGrid(List<MatrixRow> tests, int width) {
    this.width = width;
    this.axes =
        tests.stream()
            .flatMap(test -> test.verdicts().stream())
            .flatMap(verdict -> verdict.cell().keySet().stream())
            .distinct()
            .sorted()
            .toList();
    List<String> ids = tests.stream().map(test -> ReportText.oneLine(test.test())).toList();
    List<String> shortened = ids.stream().map(id -> TestId.parse(id).shortened()).toList();
    List<String> names = Set.copyOf(shortened).size() == ids.size() ? shortened : ids;
    Set<Column> seen = new LinkedHashSet<>();
    for (int i = 0; i < tests.size(); i++) {
      Map<Column, Status> statuses = new LinkedHashMap<>();
      tests.get(i).verdicts().forEach(verdict -> statuses.put(columnOf(verdict), verdict.status()));
      rows.add(new Row(names.get(i), statuses));
      seen.addAll(statuses.keySet());
    }
    this.columns = new ArrayList<>(seen);
    int longest =
        Stream.concat(names.stream(), axes.stream()).mapToInt(String::length).max().orElse(0);
    this.nameWidth = Math.min(longest, width / 2);
  }

  private Column columnOf(MatrixRow.Verdict verdict) {
    Map<String, @Nullable String> cell = verdict.cell();
    return new Column(
        axes.stream()
            .map(axis -> cell.containsKey(axis) ? MatrixRow.label(cell.get(axis)) : "")
            .map(ReportText::oneLine)
            .toList());
  }

  List<String> lines() {
    int room = width - nameWidth - 2;
    if (columns.size() > room * MOST_BLOCKS) {
      return counts();
    }
    columns.sort(Comparator.comparing(TextGrid::sortKey));
    if (columns.stream().mapToInt(column -> column.width() + 1).sum() - 1 <= room) {
      return spelledOut();
    }
    boolean codable = axes.stream().allMatch(axis -> values(axis).size() <= CODES.length());
    return codable ? coded(room) : counts();
  }

  /** Numbers go by their value, so that 8 comes before 16. */
  private static String sortKey(Column column) {
    return NUMBER
        .matcher(String.join("\0", column.values()))
        .replaceAll(number -> "0".repeat(Math.max(0, 20 - number.group().length())) + "$0");
  }

  private List<String> spelledOut() {
    List<String> lines = new ArrayList<>();
    for (String axis : axes) {
      lines.add(line(axis, columns, column -> pad(value(axis, column), column.width() + 1)));
    }
    for (Row row : rows) {
      lines.add(
          line(
              row.name(),
              columns,
              column -> pad(mark(row.statuses().get(column)), column.width() + 1)));
    }
    lines.add(legend());
    return lines;
  }

  private List<String> coded(int room) {
    List<String> lines = new ArrayList<>();
    for (int from = 0; from < columns.size(); from += room) {
      List<Column> block = columns.subList(from, Math.min(columns.size(), from + room));
      for (String axis : axes) {
        List<String> values = values(axis);
        lines.add(line(axis, block, column -> code(values.indexOf(value(axis, column)))));
      }
      for (Row row : rows) {
        lines.add(line(row.name(), block, column -> mark(row.statuses().get(column))));
      }
      lines.add("");
    }
    for (String axis : axes) {
      List<String> values = values(axis);
      Stream<String> key = values.stream().map(value -> code(values.indexOf(value)) + "=" + value);
      lines.add(ReportText.oneLine(axis) + ": " + key.collect(joining(" ")));
    }
    lines.add(legend());
    return lines;
  }

  private List<String> counts() {
    List<String> lines = new ArrayList<>();
    lines.add(columns.size() + " cells do not fit in " + width + " columns; --html shows them");
    for (Row row : rows) {
      Map<Status, Integer> counts = new EnumMap<>(Status.class);
      row.statuses().values().forEach(status -> counts.merge(status, 1, Integer::sum));
      lines.add(name(row.name()) + StatusText.counts(Summary.of(counts, 0)));
    }
    return lines;
  }

  private String legend() {
    return Arrays.stream(Status.values())
        .filter(status -> rows.stream().anyMatch(row -> row.statuses().containsValue(status)))
        .map(status -> mark(status) + " " + StatusText.of(status))
        .collect(joining(", ", "(", ")"));
  }

  private List<String> values(String axis) {
    return columns.stream()
        .map(column -> value(axis, column))
        .filter(value -> !value.isEmpty())
        .distinct()
        .toList();
  }

  private String value(String axis, Column column) {
    return column.values().get(axes.indexOf(axis));
  }

  private String line(String name, List<Column> block, Function<Column, String> text) {
    return (name(name) + block.stream().map(text).collect(joining())).stripTrailing();
  }

  /** The end of an id is what tells it from its neighbours. */
  private String name(String name) {
    return pad(ReportText.tail(ReportText.oneLine(name), nameWidth), nameWidth + 2);
  }

  private static String code(int index) {
    return index < 0 ? " " : CODES.substring(index, index + 1);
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
}
