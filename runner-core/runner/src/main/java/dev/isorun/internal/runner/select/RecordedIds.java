package dev.isorun.internal.runner.select;

import dev.isorun.internal.fork.model.InvocationNames;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.runner.config.Selection;
import dev.isorun.internal.worker.protocol.TestId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Selects the tests of an earlier run by their exact ids, in constant time for each test. */
final class RecordedIds {
  private final Set<String> ids = new HashSet<>();
  private final Map<String, String> invocations = new HashMap<>();

  /**
   * By the id of a test that discovery can find: the indices of the invocations that are wanted.
   */
  private final Map<String, List<List<Integer>>> beneath = new HashMap<>();

  private final Set<String> classes = new HashSet<>();

  RecordedIds(List<Selection.RecordedTest> tests) {
    for (Selection.RecordedTest test : tests) {
      ids.add(test.id());
      TestId id = TestId.parse(test.id());
      if (test.invocation() != null && InvocationNames.identifies(test.invocation())) {
        invocations.put(test.id(), test.invocation());
      } else if (test.invocation() != null) {
        // Nothing could show that its index still holds the same arguments, so all of them run.
        ids.add(id.upTo(0).toString());
      }
      for (TestId above : id.ancestors()) {
        add(above, id.indices().subList(above.indices().size(), id.indices().size()));
      }
      // An engine that finds its tests only as they run can run just the whole container.
      id.containers().forEach(container -> add(container, List.of()));
      id.reportingClass().ifPresent(owner -> ids.add(owner.toString()));
      if (test.className() != null) {
        classes.addAll(TestId.classAndEnclosing(test.className()));
      }
    }
  }

  private void add(TestId above, List<Integer> indices) {
    beneath.computeIfAbsent(above.toString(), key -> new ArrayList<>()).add(indices);
  }

  boolean isEmpty() {
    return ids.isEmpty();
  }

  @Nullable String invocationOf(String id) {
    return invocations.get(id);
  }

  boolean namesClass(String className) {
    return classes.contains(className);
  }

  /** As {@link TestFilter#select}. */
  List<List<Integer>> select(TestInfo test, IdScope scope) {
    if (isEmpty()) {
      return List.of();
    }
    String id = scope.id(test.id());
    // A class's own id is that of a class that could not be loaded, and stands for all its tests.
    boolean whole =
        ids.contains(id)
            || TestId.parse(id).ancestors().stream()
                .anyMatch(above -> ids.contains(above.toString()))
            || (test.className() != null
                && TestId.classAndEnclosing(test.className()).stream()
                    .anyMatch(name -> ids.contains(scope.id(TestId.named(name).toString()))));
    boolean holdsOne = test.uniqueId() != null && beneath.containsKey(scope.id(test.uniqueId()));
    return whole || holdsOne ? List.of(List.of()) : beneath.getOrDefault(id, List.of());
  }
}
