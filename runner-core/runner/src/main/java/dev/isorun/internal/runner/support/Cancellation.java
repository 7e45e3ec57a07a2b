package dev.isorun.internal.runner.support;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Ends a command early, from any thread. The command still writes the results that it has. */
public final class Cancellation {
  /** Why it was ended. */
  public enum Reason {
    INTERRUPT,
    TIME_LIMIT
  }

  private final List<Runnable> actions = new ArrayList<>();
  private @Nullable Reason reason;

  /** Only the first reason counts. */
  public synchronized void cancel(Reason why) {
    if (reason == null) {
      reason = why;
      actions.forEach(Runnable::run);
    }
  }

  /** Null unless it has been cancelled. */
  public synchronized @Nullable Reason reason() {
    return reason;
  }

  /** Adds what cancelling does; does it at once if that has happened. It must not block. */
  public synchronized void onCancel(Runnable action) {
    actions.add(action);
    if (reason != null) {
      action.run();
    }
  }

  /** Runs work that ends when its thread is interrupted, as waiting for a build does. */
  public <T> T interruptibly(Supplier<T> work) {
    Runnable interrupt = Thread.currentThread()::interrupt;
    onCancel(interrupt);
    try {
      return work.get();
    } finally {
      synchronized (this) {
        actions.remove(interrupt);
      }
      if (Thread.interrupted()) {
        cancel(Reason.INTERRUPT);
      }
    }
  }
}
