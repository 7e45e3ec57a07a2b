package dev.isorun.internal.worker.state;

import static dev.isorun.internal.worker.state.Setting.typed;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TimerTask;
import java.util.TreeMap;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The status of the thread that runs the tests, and the other threads that are alive. */
final class Threads {
  private static final int WAIT_MS = 300;

  /** Its name at first. */
  private static final String TEST_THREAD = "thread:" + Thread.currentThread().getName();

  private Threads() {}

  static List<Setting> list(Memory memory) {
    Thread own = Thread.currentThread();
    List<Setting> settings = new ArrayList<>();
    settings.add(typed(TEST_THREAD, "name", own::getName, own::setName));
    settings.add(typed(TEST_THREAD, "priority", own::getPriority, own::setPriority));
    settings.add(typed(TEST_THREAD, "interrupted", own::isInterrupted, Threads::setInterrupted));
    settings.add(
        typed(
            TEST_THREAD,
            "uncaughtExceptionHandler",
            own::getUncaughtExceptionHandler,
            own::setUncaughtExceptionHandler));
    Map<String, List<Thread>> byName = new TreeMap<>();
    for (Thread thread : others()) {
      byName.computeIfAbsent(thread.getName(), name -> new ArrayList<>()).add(thread);
    }
    byName.forEach((name, threads) -> settings.add(running(name, threads, memory)));
    return settings;
  }

  private static void setInterrupted(boolean interrupted) {
    Thread.interrupted();
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** The JVM's own threads are in the groups above that of the tests. */
  static List<Thread> others() {
    ThreadGroup group = Objects.requireNonNull(Thread.currentThread().getThreadGroup());
    Thread[] found = new Thread[2 * group.activeCount() + 16];
    List<Thread> threads = new ArrayList<>();
    int count = group.enumerate(found);
    for (int i = 0; i < count; i++) {
      if (found[i] != Thread.currentThread() && !found[i].getName().startsWith("isorun-")) {
        threads.add(found[i]);
      }
    }
    return threads;
  }

  private static Setting running(String name, List<Thread> threads, Memory memory) {
    Slot slot =
        Slot.of(
            () -> {
              Object[] alive = threads.stream().filter(Thread::isAlive).toArray();
              String text = alive.length == 1 ? "running" : alive.length + " running";
              return alive.length == 0 ? Values.ABSENT : new Values.Copy(text, alive);
            },
            value -> {
              List<Object> kept = Arrays.asList(NamedState.elementsOf(value));
              if (kept.stream().anyMatch(thread -> !((Thread) thread).isAlive())) {
                throw new UnsupportedOperationException("cannot start " + name + " again");
              }
              threads.stream()
                  .filter(thread -> !kept.contains(thread))
                  .forEach(thread -> stop(thread, memory));
            });
    Setting setting = new Setting("thread:" + name, null, Values.ABSENT, slot);
    setting.detail = () -> whereIs(threads.get(threads.size() - 1));
    return setting;
  }

  private static @Nullable String whereIs(Thread thread) {
    for (StackTraceElement frame : thread.getStackTrace()) {
      if (!frame.getClassName().matches("(java|javax|jdk|sun)\\..*")) {
        return "in " + frame.toString().replaceFirst("^[^(]*/", "");
      }
    }
    return null;
  }

  /** A pool's or a timer's thread only loses its work, since the victim may need that pool too. */
  private static void stop(Thread thread, Memory memory) {
    Object task = memory.read(thread, "target");
    Object pool =
        memory.read(task != null ? task : memory.read(thread, "holder", "task"), "this$0");
    Object[] timerTasks =
        thread.getClass().getName().equals("java.util.TimerThread")
            ? (Object[]) memory.read(thread, "queue", "queue")
            : null;
    if (timerTasks != null) {
      Arrays.stream(timerTasks).filter(Objects::nonNull).forEach(one -> ((TimerTask) one).cancel());
    } else if (pool instanceof ThreadPoolExecutor) {
      drain((ThreadPoolExecutor) pool, thread);
    } else {
      thread.interrupt();
      if (!ends(thread)) {
        // Throws from JDK 20 on, where a thread cannot be stopped against its will.
        memory.call(thread, "suspend");
      }
    }
  }

  /** A periodic task is not in the queue while it runs, so the queue is cleared twice. */
  private static void drain(ThreadPoolExecutor pool, Thread worker) {
    pool.getQueue().clear();
    worker.interrupt();
    for (int waited = 0; pool.getActiveCount() > 0 && waited < WAIT_MS; waited += 5) {
      LockSupport.parkNanos(5_000_000);
    }
    pool.getQueue().clear();
    if (pool.getActiveCount() > 0) {
      throw new UnsupportedOperationException(worker.getName() + " goes on with its task");
    }
  }

  private static boolean ends(Thread thread) {
    try {
      thread.join(WAIT_MS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return !thread.isAlive();
  }
}
