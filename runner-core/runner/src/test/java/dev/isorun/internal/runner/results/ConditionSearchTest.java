package dev.isorun.internal.runner.results;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.runner.results.MatrixRow.Verdict;
import dev.isorun.internal.worker.protocol.TestId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

class ConditionSearchTest {
  private static final List<SortedMap<String, String>> CELLS =
      Samples.product(
          Map.of(
              "PROTO", List.of("LL", "LL128", "Simple"),
              "PXN", Arrays.asList("0", null),
              "ALGO", List.of("Ring", "Tree"),
              "X", List.of("", "1")));

  @Test
  void namesOnlyTheAxesThatMatter() {
    assertThat(text(CELLS, c -> c.get("PROTO").equals("LL128") && "0".equals(c.get("PXN"))))
        .isEqualTo("fails only when PROTO=LL128 and PXN=0 (4 of 4 such cells)");
    assertThat(text(CELLS, c -> c.get("PXN") == null && c.get("X").isEmpty()))
        .isEqualTo("fails only when PXN=<unset> and X=\"\" (6 of 6 such cells)");
    assertThat(text(CELLS, c -> c.get("PROTO").startsWith("LL")))
        .isEqualTo("fails only when PROTO=(LL or LL128) (16 of 16 such cells)");
  }

  @Test
  void saysWhatItCannotExplain() {
    Predicate<Map<String, String>> either = c -> c.get("PXN") == null ^ c.get("X").isEmpty();
    assertThat(text(CELLS, c -> true)).isEqualTo("fails in every cell that ran (24 of 24)");
    assertThat(text(CELLS, either))
        .isEqualTo("fails in 12 of 24 cells, which no single condition explains");
    assertThat(text(CELLS, either.and(c -> c.get("ALGO").equals("Tree"))))
        .isEqualTo("fails only when ALGO=Tree (6 of 12 such cells)");
    assertThat(ConditionSearch.explain(row(CELLS, c -> false))).isEmpty();
  }

  @Test
  void saysWhenTheCellsCannotTellTwoConditionsApart() {
    assertThat(text(List.of(CELLS.get(0), CELLS.get(23)), CELLS.get(0)::equals))
        .endsWith("(1 of 1 such cells); other conditions fit as well");
  }

  @Test
  void aSkippedCellIsNoEvidence() {
    MatrixRow row =
        new MatrixRow(
            "A#a",
            List.of(
                new Verdict(CELLS.get(0), Status.CRASHED),
                new Verdict(CELLS.get(1), Status.SKIPPED),
                new Verdict(CELLS.get(2), Status.NOT_RUN)));
    assertThat(ConditionSearch.explain(row).orElseThrow().text())
        .isEqualTo("fails in every cell that ran (1 of 1)");
  }

  @Test
  void aPlantedConditionIsExplainedByNoMoreAxesOnAnySubsetOfCells() {
    Random random = new Random(1);
    for (int round = 0; round < 500; round++) {
      SortedMap<String, String> planted = new TreeMap<>(CELLS.get(random.nextInt(CELLS.size())));
      planted.keySet().removeIf(axis -> random.nextBoolean());
      List<SortedMap<String, String>> cells = new ArrayList<>(CELLS);
      Collections.shuffle(cells, random);
      MatrixRow row =
          row(
              cells.subList(0, 1 + random.nextInt(cells.size())),
              cell -> cell.entrySet().containsAll(planted.entrySet()));
      ConditionSearch.explain(row)
          .ifPresent(
              found -> {
                assertThat(found.condition().size()).isLessThanOrEqualTo(planted.size());
                assertThat(found.matchingCells()).isEqualTo(found.failedCells());
                assertTrueOf(row, found);
              });
    }
  }

  @Test
  void whatItSaysOfRandomFailuresIsTrue() {
    Random random = new Random(2);
    for (int round = 0; round < 500; round++) {
      int odds = 2 + random.nextInt(12);
      MatrixRow row = row(CELLS, cell -> random.nextInt(odds) == 0);
      ConditionSearch.explain(row).ifPresent(found -> assertTrueOf(row, found));
    }
  }

  @Test
  void endsOnManyAxesWithFewCells() {
    Random random = new Random(3);
    List<SortedMap<String, String>> cells = new ArrayList<>();
    for (int i = 0; i < 2000; i++) {
      cells.add(new TreeMap<>());
      for (int axis = 0; axis < 60; axis++) {
        cells.get(i).put("K" + axis, "" + random.nextInt(2));
      }
    }
    MatrixRow row = row(cells, cells.get(0)::equals);
    assertThat(matching(row, ConditionSearch.explain(row).orElseThrow().condition())).hasSize(1);
  }

  @Test
  void theCellOfAnIdMayHoldEscapedBraces() {
    assertThat(TestId.parse("A#a@c\\{{K=\\{x\\},L=\\\\}").withoutCell().toString())
        .isEqualTo("A#a@c\\{");
  }

  /** The counts are right, every failure meets the condition, and no clause can go. */
  private static void assertTrueOf(MatrixRow row, MatrixFinding found) {
    List<Verdict> matching = matching(row, found.condition());
    assertThat(matching).hasSize(found.matchingCells());
    assertThat(matching.stream().filter(verdict -> verdict.status().isFailure()))
        .hasSize(found.failedCells())
        .hasSize((int) row.count(Status.FAILED));
    for (String axis : found.condition().keySet()) {
      Map<String, List<String>> fewer = new TreeMap<>(found.condition());
      fewer.remove(axis);
      assertThat(matching(row, fewer)).hasSizeGreaterThan(matching.size());
    }
  }

  private static List<Verdict> matching(MatrixRow row, Map<String, List<String>> condition) {
    return row.verdicts().stream()
        .filter(
            verdict ->
                condition.keySet().stream()
                    .allMatch(axis -> condition.get(axis).contains(verdict.cell().get(axis))))
        .toList();
  }

  private static String text(
      List<SortedMap<String, String>> cells, Predicate<Map<String, String>> fails) {
    return ConditionSearch.explain(row(cells, fails)).orElseThrow().text();
  }

  private static MatrixRow row(
      List<SortedMap<String, String>> cells, Predicate<Map<String, String>> fails) {
    return new MatrixRow(
        "A#a",
        cells.stream()
            .map(cell -> new Verdict(cell, fails.test(cell) ? Status.FAILED : Status.PASSED))
            .toList());
  }
}
