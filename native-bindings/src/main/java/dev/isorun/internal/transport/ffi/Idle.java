package dev.isorun.internal.transport.ffi;

import static dev.isorun.transport.TransportException.Status.TIMEOUT;

import dev.isorun.transport.TransportException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** What a polling loop does between tries: it yields at first, and sleeps once the wait is long. */
public final class Idle {
  /** Longer than a socket buffer takes to drain, so that a running transfer is never slept on. */
  private static final long YIELD_NANOS = 50_000_000;

  /** For a wait on other ranks, which only the test's timeout or an interrupt ends. */
  public static final Duration NO_LIMIT = Duration.ofNanos(Long.MAX_VALUE);

  private static final long SLEEP_NANOS = 50_000;

  private Idle() {}

  /**
   * @param start {@link System#nanoTime} when the wait began
   * @throws TransportException once the timeout has passed, or the thread is interrupted
   */
  public static void pause(long start, Duration timeout, String waitingFor) {
    long waited = System.nanoTime() - start;
    if (waited >= TimeUnit.NANOSECONDS.convert(timeout)) {
      throw new TransportException(
          TIMEOUT, "waited " + timeout.toMillis() + " ms for " + waitingFor);
    }
    if (Thread.currentThread().isInterrupted()) {
      throw new TransportException(TIMEOUT, "interrupted while waiting for " + waitingFor);
    }
    if (waited < YIELD_NANOS) {
      Thread.yield();
    } else {
      LockSupport.parkNanos(SLEEP_NANOS);
    }
  }
}
