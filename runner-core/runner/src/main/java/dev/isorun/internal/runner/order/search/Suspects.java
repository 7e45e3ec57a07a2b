package dev.isorun.internal.runner.order.search;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The other tests of a suite, as seen from one of them.
 *
 * @param classes nearest first, each in its own order; the first is the subject's, and may be empty
 * @param earlier those that come before the subject in the suite's own order
 * @param later those that come after it
 */
public record Suspects<T>(List<List<T>> classes, List<T> earlier, List<T> later) {
  /** Nearness is by how much of the class's name is shared, then by distance in the suite. */
  public static <T> Suspects<T> of(
      List<T> earlier, List<T> later, String ownClass, Function<T, String> classOf) {
    Map<String, List<T>> classes = new LinkedHashMap<>(Map.of(ownClass, new ArrayList<>()));
    Map<String, Integer> distances = new HashMap<>();
    List<T> all = Stream.concat(earlier.stream(), later.stream()).toList();
    for (int i = 0; i < all.size(); i++) {
      String name = classOf.apply(all.get(i));
      classes.computeIfAbsent(name, key -> new ArrayList<>()).add(all.get(i));
      distances.merge(name, Math.abs(earlier.size() - i), Math::min);
    }
    Comparator<String> nearest =
        Comparator.<String, Boolean>comparing(name -> !name.equals(ownClass))
            .thenComparing(name -> -sharedPackages(name, ownClass))
            .thenComparing(name -> distances.getOrDefault(name, 0));
    List<List<T>> sorted = classes.keySet().stream().sorted(nearest).map(classes::get).toList();
    return new Suspects<>(sorted, earlier, later);
  }

  private static int sharedPackages(String name, String other) {
    int shared = Arrays.mismatch(name.split("\\."), other.split("\\."));
    return shared < 0 ? Integer.MAX_VALUE : shared;
  }

  public List<T> nearestFirst() {
    return classes.stream().flatMap(List::stream).toList();
  }

  /** Tests from as many of the farthest classes as possible, but none of a culprit's class. */
  List<T> farthest(int count, List<T> culprits) {
    List<List<T>> others =
        reversed(classes).stream().filter(tests -> Collections.disjoint(tests, culprits)).toList();
    return IntStream.range(0, count)
        .boxed()
        .flatMap(
            turn ->
                others.stream().filter(tests -> turn < tests.size()).map(tests -> tests.get(turn)))
        .limit(count)
        .toList();
  }

  /** Each of the nearest tests by itself, and the rest by class. */
  List<List<T>> groups(int singles) {
    List<List<T>> groups = new ArrayList<>();
    for (List<T> tests : classes) {
      if (groups.size() < singles) {
        tests.forEach(test -> groups.add(List.of(test)));
      } else {
        groups.add(tests);
      }
    }
    return groups;
  }

  /** Orders in which a real runner might come to the subject, the short ones first. */
  List<List<T>> orders() {
    List<T> own = classes.get(0);
    List<T> all = Stream.concat(earlier.stream(), later.stream()).toList();
    return Stream.of(own, reversed(own), earlier, reversed(later), all, reversed(all))
        .filter(order -> !order.isEmpty())
        .distinct()
        .toList();
  }

  public static <T> List<T> reversed(List<T> items) {
    List<T> reversed = new ArrayList<>(items);
    Collections.reverse(reversed);
    return reversed;
  }
}
