package dev.isorun.internal.runner.order.search;

import dev.isorun.internal.runner.support.Parallel;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Cuts a list down to items that all matter to some effect, keeping their order. Finding k among n
 * takes O(k log n) tries.
 */
public final class Shrinker<T> {
  /** A result with more items than these still has the effect, but need not be minimal. */
  public static final int MOST_NEEDED = 16;

  private final Predicate<List<T>> hasEffect;
  private final List<T> items;
  private final int width;
  private final Map<List<Integer>, Boolean> tried = new ConcurrentHashMap<>();
  private int needed;

  private Shrinker(List<T> items, int width, Predicate<List<T>> hasEffect) {
    this.items = items;
    this.width = width;
    this.hasEffect = hasEffect;
  }

  /**
   * {@code items} must have the effect, and the empty list must not.
   *
   * @param width how many tries may run side by side
   */
  public static <T> List<T> shrink(List<T> items, int width, Predicate<List<T>> hasEffect) {
    Shrinker<T> shrinker = new Shrinker<>(items, width, hasEffect);
    List<Integer> all = IntStream.range(0, items.size()).boxed().toList();
    return shrinker.itemsAt(shrinker.dropSpare(shrinker.narrow(all, List.of())));
  }

  /** The index of the first candidate that passes, or -1. Tries {@code width} at a time. */
  public static <C> int first(List<C> candidates, int width, Predicate<C> test) {
    for (int from = 0; from < candidates.size(); from += width) {
      List<C> some = candidates.subList(from, Math.min(candidates.size(), from + width));
      int hit = Parallel.map(some, width, test::test).indexOf(true);
      if (hit >= 0) {
        return from + hit;
      }
    }
    return -1;
  }

  /** The part of {@code open} that is needed beside {@code kept}; all of it is enough. */
  private List<Integer> narrow(List<Integer> open, List<Integer> kept) {
    if (open.size() <= 1 || needed >= MOST_NEEDED) {
      needed += open.size();
      return open;
    }
    List<Integer> early = open.subList(0, open.size() / 2);
    List<Integer> late = open.subList(open.size() / 2, open.size());
    List<List<Integer>> halves = List.of(late, early);
    int hit = first(halves, width, half -> holds(union(half, kept)));
    if (hit >= 0) {
      return narrow(halves.get(hit), kept);
    }
    List<Integer> ofEarly = narrow(early, union(late, kept));
    return union(ofEarly, narrow(late, union(ofEarly, kept)));
  }

  /** An item that only made up for another, which has since gone, is spare. */
  private List<Integer> dropSpare(List<Integer> found) {
    if (found.size() <= 1 || found.size() > MOST_NEEDED) {
      return found;
    }
    List<List<Integer>> lessOne =
        found.stream().map(gone -> found.stream().filter(i -> !i.equals(gone)).toList()).toList();
    int hit = first(lessOne, width, this::holds);
    return hit < 0 ? found : dropSpare(lessOne.get(hit));
  }

  private boolean holds(List<Integer> indices) {
    Boolean known = tried.get(indices);
    if (known == null) {
      known = hasEffect.test(itemsAt(indices));
      tried.put(indices, known);
    }
    return known;
  }

  private List<T> itemsAt(List<Integer> indices) {
    return indices.stream().map(items::get).toList();
  }

  private static List<Integer> union(List<Integer> some, List<Integer> others) {
    return Stream.concat(some.stream(), others.stream()).sorted().toList();
  }
}
