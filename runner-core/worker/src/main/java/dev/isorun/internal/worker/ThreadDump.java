package dev.isorun.internal.worker;

import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.HashMap;
import java.util.Map;

/** The stacks of all threads, with the locks that they wait for. */
final class ThreadDump {
  private ThreadDump() {}

  static Message take(Thread testThread) {
    Map<Long, String> waits = new HashMap<>();
    try {
      describeWaits(waits);
    } catch (LinkageError e) {
      // This runtime has no java.management module; the stacks alone will do.
    }
    StringBuilder others = new StringBuilder();
    for (Map.Entry<Thread, StackTraceElement[]> thread : Thread.getAllStackTraces().entrySet()) {
      if (thread.getKey() != testThread && thread.getKey() != Thread.currentThread()) {
        others.append('\n').append(describe(thread.getKey(), thread.getValue(), waits));
      }
    }
    return new Message(Protocol.THREADS)
        .with("trace", describe(testThread, testThread.getStackTrace(), waits))
        .with("others", EventLog.shorten(others.toString()));
  }

  private static void describeWaits(Map<Long, String> waits) {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    for (ThreadInfo info : threads.getThreadInfo(threads.getAllThreadIds())) {
      if (info != null && info.getLockName() != null) {
        String owner = info.getLockOwnerName();
        waits.put(
            info.getThreadId(),
            " on " + info.getLockName() + (owner == null ? "" : " held by \"" + owner + "\""));
      }
    }
    long[] deadlocked = threads.findDeadlockedThreads();
    for (long id : deadlocked == null ? new long[0] : deadlocked) {
      waits.put(id, waits.getOrDefault(id, "") + " (deadlock)");
    }
  }

  private static String describe(
      Thread thread, StackTraceElement[] frames, Map<Long, String> waits) {
    return ("\"" + thread.getName() + "\" " + (thread.isDaemon() ? "daemon " : ""))
        + (thread.getState() + waits.getOrDefault(thread.getId(), "") + "\n")
        + EventLog.frames(frames);
  }
}
