package dev.isorun.internal.runner.results;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds the smallest condition that explains where a test fails.
 *
 * <p>Each axis offers one clause, the values that it has in the failed cells, and each clause rules
 * out some passing cells. The answer is the fewest clauses that rule out as many as all together.
 */
public final class ConditionSearch {
  /** Set cover is exponential; past this many steps the greedy answer stands. */
  private static final int MOST_STEPS = 20_000;

  private record Clause(String axis, List<@Nullable String> values, BitSet rulesOut) {}

  private final List<Clause> clauses;
  private final BitSet goal = new BitSet();
  private final Set<Set<String>> covers = new LinkedHashSet<>();
  private int steps;

  private ConditionSearch(List<Clause> clauses) {
    this.clauses = clauses;
    clauses.forEach(clause -> goal.or(clause.rulesOut()));
  }

  /** One for each test that fails. A shard has none: its few cells would give a wrong condition. */
  public static List<MatrixFinding> explainAll(Results results) {
    List<MatrixFinding> findings = new ArrayList<>();
    if (!results.run().isPartOfPlan()) {
      MatrixRow.forEach(results, row -> explain(row).ifPresent(findings::add));
    }
    return findings;
  }

  /** Empty if the test fails in no cell. A flaky cell counts as passing. */
  public static Optional<MatrixFinding> explain(MatrixRow row) {
    List<Map<String, @Nullable String>> failed = new ArrayList<>();
    List<Map<String, @Nullable String>> passed = new ArrayList<>();
    for (MatrixRow.Verdict verdict : row.verdicts()) {
      if (verdict.status().isFailure()) {
        failed.add(verdict.cell());
      } else if (verdict.status() == Status.PASSED || verdict.status() == Status.FLAKY) {
        passed.add(verdict.cell());
      }
    }
    if (failed.isEmpty()) {
      return Optional.empty();
    }
    List<Clause> all = clauses(failed, passed);
    ConditionSearch search =
        new ConditionSearch(all.stream().filter(clause -> clause.values().size() == 1).toList());
    // Lists of values fit almost any scatter of failures, so they must explain it in full.
    ConditionSearch withLists = new ConditionSearch(all);
    if (search.goal.cardinality() < passed.size()
        && withLists.goal.cardinality() == passed.size()) {
      search = withLists;
    }
    Set<String> axes = search.smallestCover();
    SortedMap<String, List<@Nullable String>> condition = new TreeMap<>();
    for (Clause clause : all) {
      if (axes.contains(clause.axis())) {
        condition.put(clause.axis(), clause.values());
      }
    }
    int matching = failed.size() + passed.size() - search.goal.cardinality();
    return Optional.of(
        new MatrixFinding(
            row.test(), condition, failed.size(), matching, search.covers.size() > 1));
  }

  private static List<Clause> clauses(
      List<Map<String, @Nullable String>> failed, List<Map<String, @Nullable String>> passed) {
    List<Clause> clauses = new ArrayList<>();
    for (String axis : failed.get(0).keySet()) {
      if (!failed.stream().allMatch(cell -> cell.containsKey(axis))) {
        continue;
      }
      Set<@Nullable String> values = new LinkedHashSet<>();
      failed.forEach(cell -> values.add(cell.get(axis)));
      BitSet rulesOut = new BitSet();
      for (int i = 0; i < passed.size(); i++) {
        Map<String, @Nullable String> cell = passed.get(i);
        rulesOut.set(i, !cell.containsKey(axis) || !values.contains(cell.get(axis)));
      }
      clauses.add(new Clause(axis, new ArrayList<>(values), rulesOut));
    }
    clauses.sort(Comparator.comparingInt(clause -> clause.values().size()));
    return clauses;
  }

  private Set<String> smallestCover() {
    for (int size = 0; covers.isEmpty() && steps < MOST_STEPS; size++) {
      extend(new HashSet<>(), goal, size);
    }
    return covers.isEmpty() ? greedyCover() : covers.iterator().next();
  }

  /** Stops at two covers, which is enough to know that the first is not the only one. */
  private void extend(Set<String> chosen, BitSet left, int room) {
    if (left.isEmpty()) {
      covers.add(Set.copyOf(chosen));
      return;
    }
    if (room == 0 || steps++ >= MOST_STEPS) {
      return;
    }
    int cell = left.nextSetBit(0);
    for (Clause clause : clauses) {
      if (covers.size() < 2 && clause.rulesOut().get(cell)) {
        chosen.add(clause.axis());
        extend(chosen, without(left, clause), room - 1);
        chosen.remove(clause.axis());
      }
    }
  }

  private Set<String> greedyCover() {
    Set<String> chosen = new HashSet<>();
    BitSet left = goal;
    while (!left.isEmpty()) {
      BitSet before = left;
      Clause best =
          clauses.stream()
              .min(Comparator.comparingInt(clause -> without(before, clause).cardinality()))
              .orElseThrow();
      chosen.add(best.axis());
      left = without(left, best);
    }
    return chosen;
  }

  private static BitSet without(BitSet cells, Clause clause) {
    BitSet rest = (BitSet) cells.clone();
    rest.andNot(clause.rulesOut());
    return rest;
  }
}
