package dev.isorun.internal.runner.plan;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.runner.project.CTestTest;
import dev.isorun.internal.runner.support.Names;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How {@code DEPENDS} and fixtures tie the tests of a CMake project together, by their names. */
public final class CTestGraph {
  /**
   * The ties of one test.
   *
   * @param after the tests that end before it starts, if they run at all
   * @param setUps those of them that must not fail
   * @param fixtures the set-ups and clean-ups that run whenever it does
   * @param depends the tests that it names itself
   */
  record Node(Set<String> after, Set<String> setUps, Set<String> fixtures, Set<String> depends) {}

  private final Map<String, Node> nodes = new LinkedHashMap<>();
  private final Map<String, Set<String>> later = new HashMap<>();
  private final Map<String, Integer> chains = new HashMap<>();
  private final Set<String> stages = new HashSet<>();
  private final Set<String> order = new LinkedHashSet<>();

  /**
   * @throws SetupException if tests wait for each other
   */
  public CTestGraph(List<CTestTest> tests) {
    Set<String> names = tests.stream().map(CTestTest::name).collect(Collectors.toSet());
    Map<String, List<String>> setUps = byFixture(tests, CTestTest.Ties::setsUp);
    Map<String, List<String>> cleanUps = byFixture(tests, CTestTest.Ties::cleansUp);
    Map<String, List<String>> users = byFixture(tests, CTestTest.Ties::requires);
    for (CTestTest test : tests) {
      CTestTest.Ties ties = test.ties();
      Set<String> required = test.disabled() ? Set.of() : ties.requires();
      Set<String> own = of(required, setUps);
      Set<String> after = of(ties.cleansUp(), users);
      after.addAll(of(ties.cleansUp(), setUps));
      after.addAll(own);
      // CTest lists what follows from fixtures among the DEPENDS.
      Set<String> depends = new LinkedHashSet<>(ties.depends());
      depends.retainAll(names);
      depends.removeAll(after);
      after.addAll(depends);
      stages.addAll(depends);
      if (!ties.setsUp().isEmpty() || !ties.cleansUp().isEmpty()) {
        stages.add(test.name());
      }
      after.remove(test.name());
      Set<String> fixtures = of(required, cleanUps);
      fixtures.addAll(own);
      nodes.put(test.name(), new Node(after, own, fixtures, test.disabled() ? Set.of() : depends));
      after.forEach(
          name -> later.computeIfAbsent(name, key -> new LinkedHashSet<>()).add(test.name()));
    }
    nodes.keySet().forEach(name -> addToOrder(name, new ArrayList<>()));
    for (String name : nodes.keySet()) {
      if (!chains.containsKey(name) && !neighbours(name).isEmpty()) {
        int chain = chains.size();
        reachable(List.of(name), this::neighbours).forEach(member -> chains.put(member, chain));
      }
    }
  }

  private static Map<String, List<String>> byFixture(
      List<CTestTest> tests, Function<CTestTest.Ties, Set<String>> role) {
    Map<String, List<String>> byFixture = new HashMap<>();
    for (CTestTest test : tests) {
      for (String fixture : role.apply(test.ties())) {
        byFixture.computeIfAbsent(fixture, key -> new ArrayList<>()).add(test.name());
      }
    }
    return byFixture;
  }

  private static Set<String> of(Set<String> fixtures, Map<String, List<String>> byFixture) {
    Set<String> tests = new LinkedHashSet<>();
    fixtures.forEach(fixture -> tests.addAll(byFixture.getOrDefault(fixture, List.of())));
    return tests;
  }

  /** {@code waiting} are the tests that have led here, each of which waits for the next. */
  private void addToOrder(String name, List<String> waiting) {
    if (order.contains(name)) {
      return;
    }
    if (waiting.contains(name)) {
      List<String> cycle = waiting.subList(waiting.indexOf(name), waiting.size());
      throw new SetupException(
          "a cycle of DEPENDS or fixtures keeps %s from ever starting: correct those properties"
              .formatted(Names.some(cycle, cycle.size(), 5)));
    }
    waiting.add(name);
    node(name).after().forEach(earlier -> addToOrder(earlier, waiting));
    waiting.remove(waiting.size() - 1);
    order.add(name);
  }

  private List<String> neighbours(String name) {
    return Stream.concat(node(name).after().stream(), later.getOrDefault(name, Set.of()).stream())
        .toList();
  }

  /** These, and all that can be reached from them. */
  static <T> Set<T> reachable(Collection<T> from, Function<T, Collection<T>> next) {
    Set<T> reached = new LinkedHashSet<>(from);
    Deque<T> open = new ArrayDeque<>(reached);
    while (!open.isEmpty()) {
      next.apply(open.remove()).stream().filter(reached::add).forEach(open::add);
    }
    return reached;
  }

  Node node(String name) {
    return requireNonNull(nodes.get(name));
  }

  /** Every test, as a plain ctest runs them: as declared, but after all that it waits for. */
  Set<String> inOrder() {
    return order;
  }

  /** Whether it waits for a test, or one waits for it. */
  public boolean isTied(String name) {
    return chains.containsKey(name);
  }

  /** Whether it prepares for other tests or tidies up: a set-up, a clean-up, or a dependency. */
  boolean isStage(String name) {
    return stages.contains(name) && isTied(name);
  }

  /** A number that it shares with all that it is tied to, however indirectly. */
  int chainOf(String name) {
    return requireNonNull(chains.get(name));
  }
}
