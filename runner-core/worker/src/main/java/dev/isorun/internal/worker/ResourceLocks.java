package dev.isorun.internal.worker;

import java.util.Arrays;
import java.util.List;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.support.hierarchical.ExclusiveResource;
import org.junit.platform.engine.support.hierarchical.Node;

/** JUnit's {@code @ResourceLock} and {@code @Isolated}, which the parent upholds across forks. */
final class ResourceLocks {
  /** Every JVM has these to itself. */
  private static final List<String> PER_JVM =
      Arrays.asList(
          "java.lang.System.properties",
          "java.lang.System.out",
          "java.lang.System.err",
          "java.util.Locale.default",
          "java.util.TimeZone.default");

  private ResourceLocks() {}

  /** Adds those of the test and of the containers around it. */
  static void describe(TestDescriptor test, Message found) {
    for (TestDescriptor at = test; at != null; at = at.getParent().orElse(null)) {
      if (at instanceof Node) {
        for (ExclusiveResource lock : ((Node<?>) at).getExclusiveResources()) {
          if (!PER_JVM.contains(lock.getKey())) {
            boolean shared = lock.getLockMode() == ExclusiveResource.LockMode.READ;
            found.with(shared ? "reads" : "writes", lock.getKey());
          }
        }
      }
    }
  }
}
