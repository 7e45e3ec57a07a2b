package dev.isorun.internal.fork.gtest;

import dev.isorun.internal.fork.model.Target;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * The orders in which a binary can run its cases. A filter only selects, so the one alternative to
 * the listed order is {@code --gtest_shuffle}. GoogleTest cannot be asked what a seed gives without
 * running the cases, so its shuffle is repeated here, and a run in another order gets a warning.
 */
public final class CaseOrder {
  /** The seeds that are tried for an exact order. {@link #shuffled} keeps within them. */
  public static final int EXACT_SEEDS = 100;

  private static final int HIGHEST_SEED = 99_999;

  private final List<List<String>> suites;
  private final int deathSuites;
  private final boolean whole;
  private final Map<String, Integer> positions = new LinkedHashMap<>();
  private final Map<String, OptionalInt> seedsForLast = new ConcurrentHashMap<>();

  /** Only the listed order is known unless the list is {@code whole}: all cases are shuffled. */
  CaseOrder(List<Target> listed, boolean whole) {
    this.whole = whole;
    Map<String, List<String>> bySuite = new LinkedHashMap<>();
    for (Target target : listed) {
      String name = GoogleTestBinary.nameOf(target);
      bySuite.computeIfAbsent(target.scanClass(), suite -> new ArrayList<>()).add(name);
      positions.put(name, positions.size());
    }
    this.suites = List.copyOf(bySuite.values());
    this.deathSuites = (int) bySuite.keySet().stream().filter(CaseOrder::isDeathSuite).count();
  }

  /** These always run before all others. */
  private static boolean isDeathSuite(String suite) {
    return suite.endsWith("DeathTest") || suite.contains("DeathTest/");
  }

  /** These cases as a seed from 1 to {@link #EXACT_SEEDS} orders them. */
  public List<Target> shuffled(List<Target> cases, int seed) {
    if (!whole) {
      return cases;
    }
    Map<String, Target> byName = new LinkedHashMap<>();
    cases.forEach(target -> byName.put(GoogleTestBinary.nameOf(target), target));
    return order(seed).stream().filter(byName::containsKey).map(byName::get).toList();
  }

  /**
   * A seed that gives this order, or else one that at least runs its last case last. Empty for the
   * listed order, and where no seed does either.
   */
  OptionalInt seedFor(List<String> wanted) {
    String last = wanted.get(wanted.size() - 1);
    if (!whole
        || IntStream.range(1, wanted.size())
            .allMatch(i -> position(wanted.get(i - 1)) < position(wanted.get(i)))) {
      return OptionalInt.empty();
    }
    Set<String> among = new HashSet<>(wanted);
    OptionalInt exact =
        IntStream.rangeClosed(1, EXACT_SEEDS)
            .filter(seed -> order(seed).stream().filter(among::contains).toList().equals(wanted))
            .findFirst();
    if (exact.isPresent() || wanted.stream().allMatch(name -> position(name) <= position(last))) {
      return exact;
    }
    // One seed for all subsets, so that a search sees the others in a constant order.
    return seedsForLast.computeIfAbsent(last, this::seedForLast);
  }

  /** Its place in the list; -1 if it has none. */
  int position(String name) {
    return positions.getOrDefault(name, -1);
  }

  private OptionalInt seedForLast(String name) {
    int deathCases = suites.stream().limit(deathSuites).mapToInt(List::size).sum();
    int place = (position(name) < deathCases ? deathCases : positions.size()) - 1;
    return IntStream.rangeClosed(1, HIGHEST_SEED)
        .filter(seed -> order(seed).get(place).equals(name))
        .findFirst();
  }

  private List<String> order(int seed) {
    Shuffler shuffler = new Shuffler(seed);
    List<List<String>> listed = suites.stream().<List<String>>map(ArrayList::new).toList();
    List<List<String>> moved = new ArrayList<>(listed);
    shuffler.shuffle(moved.subList(0, deathSuites));
    shuffler.shuffle(moved.subList(deathSuites, moved.size()));
    listed.forEach(shuffler::shuffle);
    List<String> order = new ArrayList<>(positions.size());
    moved.forEach(order::addAll);
    return order;
  }

  /** A Fisher-Yates shuffle on the linear congruential generator of the C standard's example. */
  private static final class Shuffler {
    private long state;

    Shuffler(int seed) {
      state = seed;
    }

    void shuffle(List<?> items) {
      for (int width = items.size(); width >= 2; width--) {
        state = (1_103_515_245L * state + 12_345) % (1L << 31);
        Collections.swap(items, (int) (state % width), width - 1);
      }
    }
  }
}
