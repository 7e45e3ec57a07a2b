package dev.isorun.internal.runner.session;

import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.process.WorkerStarter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** Chooses the {@link WorkerStarter} for each fresh JVM of a run. Thread-safe. */
public interface WorkerStarters {
  /** What a JVM is started for, which decides what classes it loads and how long it runs. */
  enum Task {
    TEMPLATE,
    TESTS,
    PROGRAM,
    DISCOVERY
  }

  /** One try at running a fork. It may start several workers, one for each rank. */
  interface Attempt<T> {
    T run(WorkerStarter starter) throws IOException;
  }

  /**
   * Runs the attempt. If its JVM does not come up, it may be run again with a plainer starter.
   *
   * @param brief whether the same fork is known to have ended within seconds
   */
  <T> T run(Jvm jvm, Task task, boolean brief, Attempt<T> attempt) throws IOException;

  /** Whether a JVM may be started ahead of its fork. */
  default boolean allowsSpares() {
    return false;
  }

  /** A file that lists the classes which an earlier fork of tests has loaded in such a JVM. */
  default Optional<Path> classesLoadedBy(Jvm jvm) {
    return Optional.empty();
  }

  /** Called once, when no fork runs any more. */
  default void close(boolean interrupted) {}
}
