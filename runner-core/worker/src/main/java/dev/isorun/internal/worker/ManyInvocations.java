package dev.isorun.internal.worker;

import java.lang.reflect.Field;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.launcher.PostDiscoveryFilter;

/**
 * Keeps the selection of many invocations of one Jupiter method linear. Jupiter compares every
 * invocation with every selected unique id, but looks a selected index up in a set. Its public way
 * to select by index needs a method selector, which cannot name every test, so this filter moves
 * the selection from the one set to the other. Where Jupiter's fields differ, the ids stay as they
 * are.
 */
final class ManyInvocations implements PostDiscoveryFilter {
  /** For fewer unique ids than these, the difference cannot be measured. */
  static final int LEAST = 100;

  @Override
  public FilterResult apply(TestDescriptor test) {
    if (test.getClass().getName().endsWith(".TestTemplateTestDescriptor")
        && !test.getUniqueId().toString().contains("class-template")) {
      try {
        selectByIndex(test.getClass().getMethod("getDynamicDescendantFilter").invoke(test));
      } catch (ReflectiveOperationException | RuntimeException e) {
        // Before JUnit 5.9, or in a named module. The same invocations run, only more slowly.
      }
    }
    return FilterResult.included(null);
  }

  private static void selectByIndex(Object filter) throws ReflectiveOperationException {
    Field field = filter.getClass().getDeclaredField("allowedUniqueIds");
    field.setAccessible(true);
    Set<?> uniqueIds = (Set<?>) field.get(filter);
    Set<Integer> indices = new HashSet<>();
    for (Object uniqueId : uniqueIds) {
      List<UniqueId.Segment> segments = ((UniqueId) uniqueId).getSegments();
      indices.add(Integer.parseInt(segments.get(segments.size() - 1).getValue().substring(1)) - 1);
    }
    filter.getClass().getMethod("allowIndex", Set.class).invoke(filter, indices);
    uniqueIds.clear();
  }
}
