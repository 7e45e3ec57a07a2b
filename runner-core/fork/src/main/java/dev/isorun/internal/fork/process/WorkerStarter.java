package dev.isorun.internal.fork.process;

import dev.isorun.internal.fork.base.CannotStartException;
import java.io.IOException;

/**
 * The one way to start a worker. Callers say what to run; an implementation decides how the process
 * comes to exist.
 */
public interface WorkerStarter {
  /** Starts a worker that writes its events and output to {@code files}. */
  Fork start(WorkerRequest request, ForkHost host, ForkFiles files) throws IOException;

  /**
   * Whether a plainer starter is tried next if the caller throws a {@link CannotStartException}
   * because this one's JVM did not come up.
   */
  default boolean hasFallback() {
    return false;
  }
}
