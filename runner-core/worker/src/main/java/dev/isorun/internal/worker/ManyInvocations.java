package dev.isorun.internal.worker;

import java.lang.reflect.Field;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.engine.descriptor.DynamicDescendantFilter;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.launcher.PostDiscoveryFilter;

/**
 * Keeps the selection of many invocations of a Jupiter template or factory linear. Jupiter compares
 * every invocation with every selected unique id, and its selection by index reaches no nested
 * dynamic test. So this gives each such method a filter that looks the ids up in a set.
 */
final class ManyInvocations implements PostDiscoveryFilter {
  /** For fewer unique ids than these, the difference cannot be measured. */
  static final int LEAST = 100;

  private final Set<UniqueId> selected = new HashSet<>();

  /** The containers around the selected ids. */
  private final Set<UniqueId> enclosing = new HashSet<>();

  ManyInvocations(List<String> uniqueIds) {
    for (String text : uniqueIds) {
      UniqueId id = UniqueId.parse(text);
      selected.add(id);
      while (id.getSegments().size() > 1) {
        id = id.removeLastSegment();
        enclosing.add(id);
      }
    }
  }

  @Override
  public FilterResult apply(TestDescriptor test) {
    // A class template copies its methods, with their filters, for each of its own invocations.
    if (enclosing.contains(test.getUniqueId())
        && test.getClass().getName().matches(".*\\.Test(Template|Factory)TestDescriptor")
        && !test.getUniqueId().toString().contains("class-template")) {
      try {
        Field filter = test.getClass().getDeclaredField("dynamicDescendantFilter");
        filter.setAccessible(true);
        filter.set(test, Lookup.of(this));
      } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
        // Jupiter is a named module. The same invocations run, only more slowly.
      }
    }
    return FilterResult.included(null);
  }

  private boolean runs(UniqueId invocation) {
    UniqueId id = invocation;
    while (!selected.contains(id) && id.getSegments().size() > 1) {
      id = id.removeLastSegment();
    }
    return selected.contains(id) || enclosing.contains(invocation);
  }

  /** Loaded only for Jupiter's tests, because other class paths lack its superclass. */
  private static final class Lookup extends DynamicDescendantFilter {
    private final ManyInvocations selection;

    private Lookup(ManyInvocations selection) {
      this.selection = selection;
    }

    static Object of(ManyInvocations selection) {
      return new Lookup(selection);
    }

    @Override
    public boolean test(UniqueId invocation, Integer index) {
      return selection.runs(invocation);
    }

    /** What Jupiter calls before 5.9. */
    @SuppressWarnings({"UnusedMethod", "EffectivelyPrivate"})
    public boolean test(UniqueId invocation) {
      return selection.runs(invocation);
    }

    @Override
    public DynamicDescendantFilter withoutIndexFiltering() {
      return this;
    }
  }
}
