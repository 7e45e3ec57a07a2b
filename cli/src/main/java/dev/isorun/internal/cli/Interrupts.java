package dev.isorun.internal.cli;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import java.util.function.Supplier;

/** Ctrl-C and SIGTERM: the command is told to end, and gets the time to write what it has. */
final class Interrupts {
  private static final long GRACE_SECONDS = 60;

  private static final Thread MAIN = Thread.currentThread();
  private static volatile boolean happened;
  private static Runnable handler = () -> {};

  private Interrupts() {}

  /** Runs the command and exits with its code. */
  static void run(IntSupplier command) {
    CountDownLatch finished = new CountDownLatch(1);
    Runtime.getRuntime().addShutdownHook(new Thread(() -> interrupt(finished)));
    int code = ExitCode.SETUP_FAILED;
    try {
      code = command.getAsInt();
    } catch (OutOfMemoryError e) {
      System.err.println(
          "error: isorun itself ran out of memory: give it more with ISORUN_OPTS=-Xmx1g");
    } finally {
      System.out.flush();
      System.err.flush();
      finished.countDown();
    }
    System.exit(code);
  }

  private static void interrupt(CountDownLatch finished) {
    if (finished.getCount() == 0) {
      return;
    }
    synchronized (Interrupts.class) {
      happened = true;
      handler.run();
    }
    try {
      finished.await(GRACE_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      // There is nothing left to do but exit.
    }
    Runtime.getRuntime().halt(ExitCode.INTERRUPTED);
  }

  static boolean happened() {
    return happened;
  }

  /** Replaces what an interrupt does; does it at once if there has been one. */
  static synchronized void onInterrupt(Runnable action) {
    handler = action;
    if (happened) {
      action.run();
    }
  }

  /** Work that ends when its thread is interrupted, as waiting for a build does. */
  static <T> T interruptibly(Supplier<T> work) {
    Runnable before;
    synchronized (Interrupts.class) {
      before = handler;
      onInterrupt(MAIN::interrupt);
    }
    try {
      return work.get();
    } finally {
      onInterrupt(before);
      Thread.interrupted();
    }
  }
}
