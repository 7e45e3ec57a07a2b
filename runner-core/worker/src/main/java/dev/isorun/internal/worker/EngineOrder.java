package dev.isorun.internal.worker;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.launcher.PostDiscoveryFilter;

/** Learns in which order an engine would run some tests of a class, and sorts JUnit 4's. */
final class EngineOrder implements PostDiscoveryFilter {
  private final TestNames names;
  private final List<String> wanted;
  private final Map<String, Integer> positions = new HashMap<>();
  private final Map<String, TestDescriptor> tests = new HashMap<>();

  /** {@code wanted} are ids, in the order that they should run in. */
  EngineOrder(TestNames names, List<String> wanted) {
    this.names = names;
    this.wanted = wanted;
  }

  @Override
  public FilterResult apply(TestDescriptor test) {
    if (!test.isRoot() && test.getChildren().isEmpty()) {
      String id = names.of(test).id;
      positions.putIfAbsent(id, positions.size());
      tests.put(id, test);
    }
    return FilterResult.included(null);
  }

  /** Call after discovery. The indices before which a new execution has to begin. */
  List<Integer> settle() {
    List<Integer> cuts = new ArrayList<>();
    for (int i = 1; i < wanted.size(); i++) {
      Integer previous = positions.get(wanted.get(i - 1));
      Integer next = positions.get(wanted.get(i));
      if (previous != null && next != null && next < previous) {
        cuts.add(i);
      }
    }
    return cuts.isEmpty() || sortJunit4() ? Collections.emptyList() : cuts;
  }

  /** The Vintage engine has no say in the order, but a plain JUnit 4 runner takes a sorter. */
  private boolean sortJunit4() {
    try {
      TestDescriptor owner = null;
      Map<Object, Integer> ranks = new HashMap<>();
      for (String id : wanted) {
        TestDescriptor test = tests.get(id);
        TestDescriptor parent = test == null ? null : test.getParent().orElse(null);
        if (test == null || parent == null || (owner != null && owner != parent)) {
          return false;
        }
        owner = parent;
        ranks.put(call(test, "getDescription"), ranks.size());
      }
      Field field = Objects.requireNonNull(owner).getClass().getDeclaredField("runner");
      field.setAccessible(true);
      Object runner = field.get(owner);
      Comparator<Object> byRank = Comparator.comparing(test -> ranks.getOrDefault(test, -1));
      Class<?> sorter = Class.forName("org.junit.runner.manipulation.Sorter");
      sorter
          .getMethod("apply", Object.class)
          .invoke(sorter.getConstructor(Comparator.class).newInstance(byRank), runner);
      List<?> now = (List<?>) call(call(runner, "getDescription"), "getChildren");
      List<?> sorted = now.stream().sorted(byRank).collect(Collectors.toList());
      return now.containsAll(ranks.keySet()) && now.equals(sorted);
    } catch (ReflectiveOperationException | RuntimeException notJunit4) {
      return false;
    }
  }

  private static Object call(Object target, String method) throws ReflectiveOperationException {
    return target.getClass().getMethod(method).invoke(target);
  }
}
