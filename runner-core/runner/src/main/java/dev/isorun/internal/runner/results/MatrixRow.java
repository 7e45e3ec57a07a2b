package dev.isorun.internal.runner.results;

import dev.isorun.internal.worker.protocol.TestId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
  public static void forEach(Results all, Consumer<MatrixRow> visitor) {
    if (!all.mayHaveMatrix()) {
      return;
    }
    // Rows share their cells, since the visitor may keep some of them.
    Map<String, SortedMap<String, @Nullable String>> cells = new HashMap<>();
    MatrixRow row = null;
    for (Iterator<TestResult> results = all.tests().iterator(); results.hasNext(); ) {
      TestResult result = results.next();
      Map<String, @Nullable String> axes = result.cell();
      if (axes == null || axes.isEmpty()) {
        continue;
      }
      String test = TestId.parse(result.id()).withoutCell().toString();
      if (row == null || !row.test.equals(test)) {
        Optional.ofNullable(row).ifPresent(visitor);
        row = new MatrixRow(test, new ArrayList<>());
      }
      String cell = result.id().substring(test.length());
      row.verdicts.add(
          new Verdict(cells.computeIfAbsent(cell, key -> new TreeMap<>(axes)), result.status()));
    }
    Optional.ofNullable(row).ifPresent(visitor);
  }

  /** An axis value as users write it. */
  public static String label(@Nullable String value) {
    return value == null ? TestId.UNSET : value.isEmpty() ? "\"\"" : value;
  }

  public long count(Status status) {
    return verdicts.stream().filter(verdict -> verdict.status() == status).count();
  }
}
