package dev.isorun.internal.worker.clone.setup;

import dev.isorun.internal.worker.protocol.Message;
import org.jspecify.annotations.Nullable;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;

/**
 * Stands between a class's set-up and its tests. The engine is given all tests of the class, and
 * only when the set-up has run is the one chosen that it executes.
 */
public interface TestGate extends PostDiscoveryFilter, TestExecutionListener {
  /** Chooses the test. What it throws fails the test, as a failure to make its instance would. */
  interface Chooser {
    /**
     * Returns a batch that holds one test of the class, or several if the gate can run them.
     *
     * @param testClass null if the set-up is that of no one class
     */
    Message afterSetUp(@Nullable Class<?> testClass, boolean canRunSeveral) throws Throwable;

    /** Says that this set-up cannot be shared. The text completes "because ...". */
    void decline(String reason);

    default Message afterSetUpUnchecked(Class<?> testClass, boolean canRunSeveral) {
      try {
        return afterSetUp(testClass, canRunSeveral);
      } catch (RuntimeException | Error e) {
        throw e;
      } catch (Throwable e) {
        throw new IllegalStateException(e);
      }
    }
  }

  /** The batch to execute, with this gate as a filter and as a listener. */
  Message wholeClass();
}
