package dev.isorun.internal.runner.config;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Picks few rows that together hold every pair of values that any allowed row holds. Greedy: each
 * row starts from a missing pair, and takes on every other axis the value that adds most pairs.
 */
final class PairwiseCover {
  private static final int MAX_ATTEMPTS = 50;
  private static final long STEPS_FOR_ATTEMPTS = 500_000;

  private final CellSearch search;
  private final Random ties;

  /** For each value, those that it has yet to meet in a row, and how many they are. */
  private final BitSet[] unmet;

  private final int[] unmetCount;

  private PairwiseCover(CellSearch search, Random ties) {
    this.search = search;
    this.ties = ties;
    int count = search.valueCount();
    unmet = new BitSet[count];
    unmetCount = new int[count];
    for (int value = 0; value < count; value++) {
      int[] ownAxis = search.valuesOf(search.axisOf(value));
      unmet[value] = new BitSet(count);
      unmet[value].set(0, count);
      unmet[value].clear(ownAxis[0], ownAxis[0] + ownAxis.length);
      unmetCount[value] = count - ownAxis.length;
    }
  }

  static List<int[]> of(CellSearch search) {
    // Every row saved is a run of the whole suite. The fixed seed keeps ids the same between runs.
    Random ties = new Random(0);
    List<int[]> best = new PairwiseCover(search, ties).rows();
    for (int i = 1; i < MAX_ATTEMPTS && search.steps() < STEPS_FOR_ATTEMPTS; i++) {
      List<int[]> rows = new PairwiseCover(search, ties).rows();
      best = rows.size() < best.size() ? rows : best;
    }
    return best;
  }

  private List<int[]> rows() {
    List<int[]> rows = new ArrayList<>();
    while (true) {
      int first = neediest(IntStream.range(0, unmet.length));
      if (unmetCount[first] == 0) {
        return rows;
      }
      int second = neediest(unmet[first].stream());
      int[] row = search.rowWith(first, second, this::mostNewPairsFirst);
      if (row == null) {
        meet(first, second);
        continue;
      }
      rows.add(row);
      CellSearch.checkCount(rows.size(), true);
      for (int i = 0; i < row.length; i++) {
        for (int j = 0; j < i; j++) {
          meet(row[i], row[j]);
        }
      }
    }
  }

  private int neediest(IntStream candidates) {
    search.spend(unmet.length);
    return candidates.reduce((a, b) -> unmetCount[b] > unmetCount[a] ? b : a).orElseThrow();
  }

  private int[] mostNewPairsFirst(int[] row, int axis) {
    int[] candidates = search.valuesOf(axis);
    search.spend((long) candidates.length * row.length);
    // Sorting keys of 16 bits each: new pairs, pairs still missing, chance, the value itself.
    long[] keys = new long[candidates.length];
    for (int i = 0; i < keys.length; i++) {
      int value = candidates[i];
      long newPairs = 0;
      for (int other : row) {
        newPairs += other != CellSearch.OPEN && unmet[value].get(other) ? 1 : 0;
      }
      long merit = (newPairs << 32) + ((long) unmetCount[value] << 16) + ties.nextInt(1 << 16);
      keys[i] = value - (merit << 16);
    }
    Arrays.sort(keys);
    return Arrays.stream(keys).mapToInt(key -> (int) (key & 0xFFFF)).toArray();
  }

  private void meet(int first, int second) {
    if (unmet[first].get(second)) {
      unmet[first].clear(second);
      unmet[second].clear(first);
      unmetCount[first]--;
      unmetCount[second]--;
    }
  }
}
