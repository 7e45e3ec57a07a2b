package dev.isorun.internal.worker;

import dev.isorun.internal.worker.clone.LateSettings;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.Map;

/** Ends the JVM when the work is over, and tells the parent when something else ends it. */
final class WorkerExit {
  private static final long THREAD_GRACE_MS = 100;

  private final EventLog events;
  private final Map<Thread, String> threadOwners = new IdentityHashMap<>();
  private final LateSettings lateSettings = new LateSettings();
  private volatile boolean intended;

  WorkerExit(EventLog events) {
    this.events = events;
    noteThreads("");
  }

  /** From now on, an exit that {@link #finish} did not ask for is reported with its caller. */
  void reportUnexpectedExit() {
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread("isorun-exit") {
              @Override
              public void run() {
                reportExit();
              }
            });
  }

  /** Charges the non-daemon threads that are new since the last call to this test or container. */
  synchronized void noteThreads(String uniqueId) {
    try {
      ThreadGroup root = Thread.currentThread().getThreadGroup();
      while (root.getParent() != null) {
        root = root.getParent();
      }
      Thread[] threads = new Thread[root.activeCount() + 16];
      Map<Thread, String> known = new IdentityHashMap<>(threadOwners);
      threadOwners.clear();
      for (int i = root.enumerate(threads) - 1; i >= 0; i--) {
        if (!threads[i].isDaemon()) {
          threadOwners.put(threads[i], known.getOrDefault(threads[i], uniqueId));
        }
      }
    } catch (SecurityException e) {
      // A test's security manager hides the threads; they only go unreported.
    }
  }

  /** Exits. {@code early} means that tests remain which another JVM can run. */
  synchronized void finish(boolean early) {
    Message done =
        new Message(Protocol.DONE)
            .with("early", early)
            .withAll("lateProperty", lateSettings.changed());
    // The threads of an executor that was just shut down need a moment to end.
    Thread.interrupted();
    long deadline = System.nanoTime() + THREAD_GRACE_MS * 1_000_000;
    for (Map.Entry<Thread, String> left : threadOwners.entrySet()) {
      if (!early && !left.getValue().isEmpty() && outlives(left.getKey(), deadline)) {
        done.with("leftThread", left.getKey().getName()).with("leftThread", left.getValue());
      }
    }
    events.emit(done);
    intended = true;
    try {
      System.exit(0);
    } catch (SecurityException e) {
      // A test left a security manager behind; the parent ends this JVM after its grace period.
    }
  }

  /** Exits without the shutdown hooks, which would need a heap. */
  void abandon() {
    Runtime.getRuntime().halt(1);
  }

  private static boolean outlives(Thread thread, long deadline) {
    try {
      thread.join(Math.max(1, (deadline - System.nanoTime()) / 1_000_000));
    } catch (InterruptedException e) {
      // Stop waiting for it.
    }
    return thread.isAlive();
  }

  private void reportExit() {
    if (intended) {
      return;
    }
    for (Map.Entry<Thread, StackTraceElement[]> thread : Thread.getAllStackTraces().entrySet()) {
      StackTraceElement[] frames = thread.getValue();
      for (int i = 0; i < frames.length; i++) {
        if (frames[i].getClassName().equals("java.lang.Runtime")
            && frames[i].getMethodName().equals("exit")) {
          String trace =
              ("exit called on thread \"" + thread.getKey().getName() + "\"\n")
                  + EventLog.frames(Arrays.copyOfRange(frames, i, frames.length));
          events.emitWithoutFlush(new Message(Protocol.EXITING).with("trace", trace));
          return;
        }
      }
    }
  }
}
