package dev.isorun.internal.worker.buildtool;

import dev.isorun.internal.worker.support.Reflection;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.support.descriptor.MethodSource;

/** The build's decision on single tests, in the classes that its scanner chose. */
public abstract class BuildSelection {
  static final String TESTNG = "testng";

  BuildSelection() {}

  public static BuildSelection of(BuildSettings settings) throws ReflectiveOperationException {
    return settings.text("providers").startsWith("GRADLE")
        ? new GradleSelection(settings)
        : new SurefireSelection(settings);
  }

  /** Whether the build leaves this class to the class that encloses it. */
  public boolean skips(Class<?> scanned) {
    return false;
  }

  /** Whether the build's patterns for class and method names keep the test. */
  public abstract boolean keepsName(Class<?> scanned, TestDescriptor test)
      throws ReflectiveOperationException;

  /** Whether those patterns also hold for a class that the user names, as in a round of retries. */
  public boolean namesAreFinal() {
    return false;
  }

  /** Whether the build's tags or categories keep the test. TestNG applies its groups itself. */
  public abstract boolean keepsGroups(TestDescriptor test) throws ReflectiveOperationException;

  static String engineOf(TestDescriptor test) {
    return test.getUniqueId().getEngineId().orElse("");
  }

  static boolean isJunit4(TestDescriptor test) {
    return engineOf(test).matches("junit-vintage|isorun-junit4");
  }

  /** JUnit 4 applies a filter at each level beneath the class, so each level has to pass. */
  static boolean passesJunit4Filter(Object filter, TestDescriptor test)
      throws ReflectiveOperationException {
    for (TestDescriptor at = test; !isTopClass(at); at = at.getParent().orElse(at)) {
      if (!Reflection.test(filter, "shouldRun", description(at))) {
        return false;
      }
    }
    return !isTopClass(test) || Reflection.test(filter, "shouldRun", description(test));
  }

  private static boolean isTopClass(TestDescriptor test) {
    return test.getParent().map(TestDescriptor::isRoot).orElse(true);
  }

  static Object description(TestDescriptor junit4Test) throws ReflectiveOperationException {
    return Reflection.call(junit4Test, "getDescription");
  }

  static MethodSource methodOf(TestDescriptor testNgTest) {
    return (MethodSource) testNgTest.getSource().orElseThrow(IllegalArgumentException::new);
  }
}
