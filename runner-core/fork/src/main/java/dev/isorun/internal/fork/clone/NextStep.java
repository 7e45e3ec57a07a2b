package dev.isorun.internal.fork.clone;

import dev.isorun.internal.fork.process.WorkerStarter;
import org.jspecify.annotations.Nullable;

/**
 * What has to happen next for a fork to start. Whoever admits forks lets only one step with the
 * same lock run at a time, and the others wait without a slot.
 */
public sealed interface NextStep {
  NextStep FRESH = new Launch(null, null, null);

  @Nullable Object lock();

  /** A job of its own, after which the fork is asked about again. */
  record BuildTemplate(Object lock, Runnable work) implements NextStep {}

  /**
   * The fork can start, and holds the lock until it ends.
   *
   * @param cloning starts it as a clone; null for a fresh JVM
   * @param again the same for any further attempt, which shares no set-up
   */
  record Launch(
      @Nullable Object lock, @Nullable WorkerStarter cloning, @Nullable WorkerStarter again)
      implements NextStep {}
}
