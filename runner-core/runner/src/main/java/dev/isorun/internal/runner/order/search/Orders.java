package dev.isorun.internal.runner.order.search;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The orders of an audit. Each keeps a class's tests next to each other, as real runners do. */
public final class Orders {
  private Orders() {}

  /** One order, and what it is called. */
  public record Named<T>(String name, List<T> tests) {}

  /**
   * Forward, reverse, and then {@code rounds} shuffles.
   *
   * @param keepsOrder whether a class's own tests have to stay as they are
   */
  public static <T> List<Named<T>> of(
      List<List<T>> classes, Predicate<List<T>> keepsOrder, int rounds, long seed) {
    List<Named<T>> orders = new ArrayList<>();
    orders.add(new Named<>("forward", arrange(classes, keepsOrder, items -> {})));
    orders.add(new Named<>("reverse", arrange(classes, keepsOrder, Collections::reverse)));
    Random random = new Random(seed);
    for (int round = 1; round <= rounds; round++) {
      List<T> tests = arrange(classes, keepsOrder, items -> Collections.shuffle(items, random));
      orders.add(new Named<>("shuffle " + round, tests));
    }
    Set<List<T>> seen = new HashSet<>();
    return orders.stream().filter(order -> seen.add(order.tests())).toList();
  }

  private static <T> List<T> arrange(
      List<List<T>> classes, Predicate<List<T>> keepsOrder, Consumer<List<?>> permute) {
    List<List<T>> arranged = new ArrayList<>(classes);
    permute.accept(arranged);
    List<T> order = new ArrayList<>();
    for (List<T> tests : arranged) {
      List<T> own = new ArrayList<>(tests);
      if (!keepsOrder.test(tests)) {
        permute.accept(own);
      }
      order.addAll(own);
    }
    return order;
  }
}
