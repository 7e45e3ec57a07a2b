package dev.isorun.internal.runner.results;

import dev.isorun.internal.worker.protocol.TestId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The verdicts on one test in all its cells.
 *
 * @param test the id without its cell
 */
public record MatrixRow(String test, List<Verdict> verdicts) {
  /** The status in one cell, where a null value is unset. */
  public record Verdict(SortedMap<String, @Nullable String> cell, Status status) {}

  /** Visits the rows in order. Only one is in memory: the ids of a row are neighbours. */
  public static void forEach(Results results, Consumer<MatrixRow> visitor) {
    if (!results.mayHaveMatrix()) {
      return;
    }
    Collector rows = new Collector(visitor);
    results.forEachTest(rows::add);
    rows.endRow();
  }

  /** An axis value as users write it. */
  public static String label(@Nullable String value) {
    return value == null ? TestId.UNSET : value.isEmpty() ? "\"\"" : value;
  }

  public long count(Status status) {
    return verdicts.stream().filter(verdict -> verdict.status() == status).count();
  }

  private static final class Collector {
    private final Consumer<MatrixRow> visitor;
    private final Map<String, String> sharedText = new HashMap<>();
    private @Nullable MatrixRow row;

    Collector(Consumer<MatrixRow> visitor) {
      this.visitor = visitor;
    }

    void add(TestResult result) {
      Map<String, @Nullable String> axes = result.cell();
      if (axes == null || axes.isEmpty()) {
        return;
      }
      String test = TestId.parse(result.id()).withoutCell().toString();
      if (row == null || !row.test().equals(test)) {
        endRow();
        row = new MatrixRow(test, new ArrayList<>());
      }
      SortedMap<String, @Nullable String> cell = new TreeMap<>();
      axes.forEach((name, value) -> cell.put(shared(name), value == null ? null : shared(value)));
      row.verdicts().add(new Verdict(cell, result.status()));
    }

    void endRow() {
      if (row != null) {
        visitor.accept(row);
      }
    }

    private String shared(String text) {
      return sharedText.computeIfAbsent(text, same -> same);
    }
  }
}
