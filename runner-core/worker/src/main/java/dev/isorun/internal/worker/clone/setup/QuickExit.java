package dev.isorun.internal.worker.clone.setup;

import dev.isorun.internal.worker.clone.CloneLibrary;
import dev.isorun.internal.worker.clone.Internals;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;

/**
 * Spares a clone the 300 ms for which an exiting JVM waits if a thread is in native code, as an
 * HTTP client's selector always is. It runs after all other shutdown hooks and {@code
 * deleteOnExit}.
 */
final class QuickExit implements Runnable {
  private static final int LAST_HOOK = 9;

  private QuickExit() {}

  /** Call at most once in a process, and only if no native agent has to see the JVM's end. */
  static void install() throws ReflectiveOperationException {
    Internals.method(
            Class.forName("java.lang.Shutdown"), "add", int.class, boolean.class, Runnable.class)
        .invoke(null, LAST_HOOK, false, new QuickExit());
  }

  @Override
  public void run() {
    try {
      // A test's own library may have handlers for the exit.
      if (isWorkersOwnExit()
          && Thread.getAllStackTraces().entrySet().stream().anyMatch(QuickExit::isInNativeCode)
          && NativeState.find(Internals.initializedClasses()) == null) {
        CloneLibrary.exitAtOnce();
      }
    } catch (IOException | ReflectiveOperationException e) {
      // The JVM exits in its own time.
    }
  }

  /** That one has status 0. Hooks of this kind run on the thread that has asked for the exit. */
  private static boolean isWorkersOwnExit() {
    return Arrays.stream(Thread.currentThread().getStackTrace())
        .anyMatch(frame -> frame.getClassName().equals("dev.isorun.internal.worker.WorkerExit"));
  }

  private static boolean isInNativeCode(Map.Entry<Thread, StackTraceElement[]> entry) {
    StackTraceElement[] frames = entry.getValue();
    return entry.getKey().getState() == Thread.State.RUNNABLE
        && frames.length > 0
        && frames[0].isNativeMethod()
        && !frames[0].getClassName().startsWith("java.lang.");
  }
}
