package dev.isorun.internal.worker.state;

import java.util.Objects;
import java.util.Timer;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Whether one of the JDK's thread pools or timers still runs. Putting back the fields of one that
 * was shut down would leave it counting on threads that have ended, so it is restarted instead.
 */
final class Lifecycles {
  /** Part of a key, and left out of the path that is shown. */
  static final String STEP = ".(lifecycle)";

  private static final Object RUNNING = new Values.Copy("running", new int[] {0});
  private static final Object SHUT_DOWN = new Values.Copy("shut down", new int[] {1});
  private static final Object CANCELLED = new Values.Copy("cancelled", new int[] {2});

  /** The bits of {@code ThreadPoolExecutor.ctl} that mean running. The others count workers. */
  private static final int RUNNING_BITS = -1 << 29;

  private final Memory memory;

  Lifecycles(Memory memory) {
    this.memory = memory;
  }

  Object of(Object object) {
    if (object instanceof Timer) {
      Object open = memory.read(object, "thread", "newTasksMayBeScheduled");
      return Boolean.FALSE.equals(open) ? CANCELLED : RUNNING;
    }
    return ((ExecutorService) object).isShutdown() ? SHUT_DOWN : RUNNING;
  }

  void restart(Object object) {
    if (object instanceof ThreadPoolExecutor) {
      try {
        ((ThreadPoolExecutor) object).awaitTermination(1, TimeUnit.SECONDS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
      ((AtomicInteger) Objects.requireNonNull(memory.read(object, "ctl")))
          .updateAndGet(ctl -> ctl | RUNNING_BITS);
      memory.write(memory.read(object, "container"), "closed", false);
      return;
    }
    Object fresh =
        object instanceof Timer
            ? new Timer(true)
            : new ForkJoinPool(((ForkJoinPool) object).getParallelism());
    for (Memory.Accessor field : memory.instanceFields(fresh.getClass())) {
      field.set(object, field.get(fresh));
    }
  }
}
