package dev.isorun.internal.runner.results;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * Where in the matrix a test fails. Cells in which it was skipped or not run count for nothing.
 *
 * @param test the id without its cell
 * @param condition holds in every failed cell: each axis has one of its values. Empty when the test
 *     fails everywhere, or when nothing sets the failed cells apart
 * @param matchingCells cells that ran and meet the condition; it explains the failures in full when
 *     this equals {@code failedCells}
 * @param ambiguous whether another condition with as few axes fits as well
 */
public record MatrixFinding(
    String test,
    SortedMap<String, List<@Nullable String>> condition,
    int failedCells,
    int matchingCells,
    boolean ambiguous) {

  /** Completes a sentence that starts with the test. */
  public String text() {
    String count = failedCells + " of " + matchingCells;
    if (condition.isEmpty()) {
      return failedCells == matchingCells
          ? "fails in every cell that ran (" + count + ")"
          : "fails in " + count + " cells, which no single condition explains";
    }
    return "fails only when "
        + condition.entrySet().stream().map(MatrixFinding::clause).collect(joining(" and "))
        + " ("
        + count
        + " such cells)"
        + (ambiguous ? "; other conditions fit as well" : "");
  }

  private static String clause(Map.Entry<String, List<@Nullable String>> axis) {
    String values = axis.getValue().stream().map(MatrixRow::label).collect(joining(" or "));
    return axis.getKey() + "=" + (axis.getValue().size() == 1 ? values : "(" + values + ")");
  }
}
