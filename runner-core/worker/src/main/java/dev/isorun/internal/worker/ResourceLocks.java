package dev.isorun.internal.worker;

import dev.isorun.internal.worker.protocol.Message;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.util.Arrays;
import java.util.List;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.engine.support.hierarchical.ExclusiveResource;
import org.junit.platform.engine.support.hierarchical.Node;

/**
 * Reports JUnit's {@code @ResourceLock}, {@code @Isolated} and {@code @Execution(SAME_THREAD)},
 * which the parent upholds across forks.
 */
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
      if (asksForSameThread(at)) {
        // JUnit runs such nodes on their parent's thread, and so one after the other.
        found.with(
            "writes",
            "the thread of " + at.getParent().map(TestDescriptor::getUniqueId).orElse(null));
      }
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

  /** The mode itself cannot tell, as it is also the default. */
  private static boolean asksForSameThread(TestDescriptor node) {
    if (!(node instanceof Node)
        || ((Node<?>) node).getExecutionMode() != Node.ExecutionMode.SAME_THREAD) {
      return false;
    }
    TestSource source = node.getSource().orElse(null);
    try {
      Class<? extends Annotation> execution =
          Class.forName("org.junit.jupiter.api.parallel.Execution").asSubclass(Annotation.class);
      AnnotatedElement element =
          source instanceof ClassSource
              ? ((ClassSource) source).getJavaClass()
              : source instanceof MethodSource ? ((MethodSource) source).getJavaMethod() : null;
      return element != null && AnnotationSupport.isAnnotated(element, execution);
    } catch (ClassNotFoundException | LinkageError | RuntimeException e) {
      // Jupiter is absent or too old, or another engine names a method that does not exist.
      return false;
    }
  }
}
