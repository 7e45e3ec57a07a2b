package dev.isorun.internal.cli;

import dev.isorun.internal.fork.os.ProcessLimit;
import dev.isorun.internal.runner.support.Cancellation;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;

/** Ctrl-C and SIGTERM: the command is told to end, and gets the time to write what it has. */
final class Interrupts {
  private static final long GRACE_SECONDS = 60;

  private Interrupts() {}

  /** Runs the command and exits with its code. A signal cancels {@code cancellation}. */
  static void run(Cancellation cancellation, IntSupplier command) {
    CountDownLatch finished = new CountDownLatch(1);
    Runtime.getRuntime().addShutdownHook(new Thread(() -> interrupt(cancellation, finished)));
    int code = ExitCode.SETUP_FAILED;
    try {
      code = command.getAsInt();
    } catch (OutOfMemoryError e) {
      System.err.println(
          "error: "
              + ProcessLimit.explain(e.getMessage())
                  .orElse("isorun itself ran out of memory: give it more with ISORUN_OPTS=-Xmx1g"));
    } finally {
      System.out.flush();
      System.err.flush();
      finished.countDown();
    }
    System.exit(code);
  }

  /** Takes the end of standard input for an interrupt, so that a run does not outlive its build. */
  static void atEndOfInput(Cancellation cancellation) {
    Thread watcher =
        new Thread(
            () -> {
              try {
                System.in.transferTo(OutputStream.nullOutputStream());
              } catch (IOException e) {
                // The other end is gone in either case.
              }
              cancellation.cancel(Cancellation.Reason.INTERRUPT);
            },
            "isorun-build-watcher");
    watcher.setDaemon(true);
    watcher.start();
  }

  private static void interrupt(Cancellation cancellation, CountDownLatch finished) {
    if (finished.getCount() == 0) {
      return;
    }
    cancellation.cancel(Cancellation.Reason.INTERRUPT);
    try {
      finished.await(GRACE_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      // There is nothing left to do but exit.
    }
    Runtime.getRuntime().halt(ExitCode.INTERRUPTED);
  }
}
