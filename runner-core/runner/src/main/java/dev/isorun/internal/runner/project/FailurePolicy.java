package dev.isorun.internal.runner.project;

import dev.isorun.internal.fork.process.Fork;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a build does about the failures and the running time of one execution or task. No rerun
 * forgives a JVM that dies or times out, or a class that cannot be loaded.
 *
 * @param reruns how often it runs a failed test again
 * @param rerunsInSameJvm whether just what failed runs again, in its JVM, as under Surefire. If
 *     not, the whole of each failed method does, in a new one, as under test-retry
 * @param neverRerun the classes whose tests it does not run again
 * @param flakeLimit so many tests that pass only on a rerun fail the build; 0 for no limit
 * @param stopAfter it starts no test after so many failures; 0 for no limit
 * @param ignored what the build passes in spite of
 * @param timeLimit for all the tests that the build would give to one JVM
 * @param limitsEachJvm false if JVMs that follow one another share the time limit
 * @param threads how many tests it runs at once in one JVM
 * @param exitLimit how long a JVM's shutdown hooks may take
 */
public record FailurePolicy(
    int reruns,
    boolean rerunsInSameJvm,
    Forgiven forgiven,
    Set<String> neverRerun,
    int flakeLimit,
    int stopAfter,
    Ignored ignored,
    @Nullable Duration timeLimit,
    boolean limitsEachJvm,
    int threads,
    Duration exitLimit) {

  /** Where there is no build. */
  public static final FailurePolicy NONE =
      new FailurePolicy(
          0,
          false,
          Forgiven.TESTS,
          Set.of(),
          0,
          0,
          Ignored.NOTHING,
          null,
          true,
          1,
          Fork.USUAL_EXIT_LIMIT);

  /** What does not fail the build. */
  public enum Ignored {
    NOTHING,
    FAILED_TESTS,
    /** Nothing judges the execution, so neither does a JVM that dies or a broken class. */
    EVERYTHING
  }

  public boolean ignoresFailures() {
    return ignored != Ignored.NOTHING;
  }

  public boolean isJudged() {
    return ignored != Ignored.EVERYTHING;
  }

  /** Which failures a passing rerun takes back. Each includes those before it. */
  public enum Forgiven {
    TESTS,
    CLASS_SET_UPS,
    NESTED_SET_UPS,
    /** Also a class's tear-down, and a method that could not give its invocations. */
    CONTAINERS
  }
}
