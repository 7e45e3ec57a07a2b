package dev.isorun.internal.worker.clone.setup;

import java.net.URL;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Finds work that a set-up has left going on in another thread. The freeze would give that time to
 * end, which a test in a fresh JVM does not.
 */
final class UnfinishedWork {
  /** A thread that has just been started or woken may not have reached its task. */
  private static final int MOST_LOOKS = 20;

  private UnfinishedWork() {}

  /** The text completes "because ...". Null if each thread is a library's, or waits for a task. */
  static @Nullable String find() {
    boolean anyRuns = true;
    for (int look = 0; anyRuns && look < MOST_LOOKS; look++) {
      anyRuns = false;
      for (Map.Entry<Thread, StackTraceElement[]> entry : Thread.getAllStackTraces().entrySet()) {
        Thread thread = entry.getKey();
        StackTraceElement[] frames = entry.getValue();
        ThreadGroup group = thread.getThreadGroup();
        if (thread == Thread.currentThread()
            || group == null
            || group.getParent() == null
            || isIdle(frames)) {
          continue;
        }
        for (StackTraceElement frame : frames) {
          if (isOfProject(frame.getClassName())) {
            return "its thread \"" + thread.getName() + "\" is still at work in " + frame;
          }
        }
        anyRuns |= frames.length == 0 || !frames[0].isNativeMethod();
      }
      LockSupport.parkNanos(anyRuns ? 1_000_000 : 0);
    }
    return null;
  }

  /** Whether it waits for a task or a caller, with no time limit of the project's. */
  private static boolean isIdle(StackTraceElement[] frames) {
    for (StackTraceElement frame : frames) {
      if (!frame.getClassName().matches("(java|jdk|sun)\\..*")) {
        return false;
      }
      if (frame.getMethodName().matches("take|takeFirst|accept") && frames[0].isNativeMethod()) {
        return true;
      }
    }
    return false;
  }

  static boolean isOfProject(String className) {
    if (className.startsWith("java.") || className.startsWith("dev.isorun.internal.")) {
      return false;
    }
    URL file = ClassLoader.getSystemResource(className.replace('.', '/') + ".class");
    return file != null && file.toString().matches("file:.*|.*/(target|build/libs)/[^/]*\\.jar!.*");
  }
}
