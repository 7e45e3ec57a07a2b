package dev.isorun.internal.worker.clone.setup;

import dev.isorun.internal.worker.clone.CloneLibrary;
import dev.isorun.internal.worker.clone.Internals;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The tasks that a set-up has scheduled with the JDK's executors and timers. A clone postpones them
 * by the time that its template was frozen, or all that fell due meanwhile would run at once.
 */
final class PendingTimers {
  private final Object[] tasks;
  private final Object[] poolTasks;
  private final Object[] timerTasks;
  private final long frozenAt = System.nanoTime();

  PendingTimers(Map<String, Class<?>> initialized) throws IOException {
    this.tasks =
        instancesOf(
            initialized.get(
                "java.util.concurrent.ScheduledThreadPoolExecutor$ScheduledFutureTask"));
    this.poolTasks =
        instancesOf(initialized.get("java.util.concurrent.DelayScheduler$ScheduledForkJoinTask"));
    this.timerTasks = instancesOf(initialized.get("java.util.TimerTask"));
  }

  private static Object[] instancesOf(@Nullable Class<?> type) throws IOException {
    return type == null ? new Object[0] : CloneLibrary.instancesOf(type);
  }

  /** Call while the threads that run them are held. All move alike, so queues keep their order. */
  void postpone() throws ReflectiveOperationException {
    long nanos = System.nanoTime() - frozenAt;
    for (Object task : tasks) {
      add(task, "time", nanos);
    }
    for (Object task : poolTasks) {
      add(task, "when", nanos);
    }
    for (Object task : timerTasks) {
      add(task, "nextExecutionTime", nanos / 1_000_000);
    }
  }

  /** A task that is never due has a time near the largest number. */
  private static void add(Object task, String field, long amount)
      throws ReflectiveOperationException {
    long old = (Long) Internals.get(task, field);
    Internals.set(task, field, Math.max(old, old + amount));
  }
}
