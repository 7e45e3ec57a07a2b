package dev.isorun.internal.worker;

import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.support.descriptor.ClassSource;

/**
 * TestNG runs the public member classes of a class whatever was selected, and its engine fails on
 * one that a filter has removed. So their tests stay in the plan, and get TestNG's dry run.
 */
final class NestedTestNg {
  private static final String DRY_RUN = "testng.mode.dryrun";

  private final Set<String> kept = new HashSet<>();
  private boolean dry;

  /** Whether a test that is not wanted has to stay in the plan. */
  boolean keeps(TestDescriptor test, Predicate<TestDescriptor> wanted) {
    if (!test.getUniqueId().getEngineId().orElse("").equals("testng")) {
      return false;
    }
    TestDescriptor owner = test.getParent().orElse(test);
    Class<?> member = classOf(owner);
    if (member == null
        || !member.isMemberClass()
        || owner.getChildren().stream().anyMatch(wanted)) {
      return false;
    }
    for (TestDescriptor other : owner.getParent().orElse(owner).getChildren()) {
      Class<?> outer = classOf(other);
      if (outer != null
          && holds(outer, member, new HashSet<>())
          && other.getChildren().stream().anyMatch(wanted)) {
        kept.add(test.getUniqueId().toString());
        return true;
      }
    }
    return false;
  }

  private static @Nullable Class<?> classOf(TestDescriptor container) {
    TestSource source = container.getSource().orElse(null);
    return source instanceof ClassSource ? ((ClassSource) source).getJavaClass() : null;
  }

  /** {@code seen} ends the walk where a member extends the class that it is in. */
  private static boolean holds(Class<?> outer, Class<?> member, Set<Class<?>> seen) {
    for (Class<?> inner : outer.getClasses()) {
      if (inner == member || (seen.add(inner) && holds(inner, member, seen))) {
        return true;
      }
    }
    return false;
  }

  /** The parent is the method where the test is one of its invocations. */
  void starting(String uniqueId, @Nullable String parentId) {
    setDry(kept.contains(uniqueId) || kept.contains(parentId));
  }

  void finished() {
    setDry(false);
  }

  private void setDry(boolean wanted) {
    if (wanted) {
      System.setProperty(DRY_RUN, "true");
    } else if (dry) {
      System.clearProperty(DRY_RUN);
    }
    dry = wanted;
  }
}
