package dev.isorun.internal.runner.session;

import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.process.WorkerStarter;
import java.io.IOException;
import java.util.Set;

/** Chooses the {@link WorkerStarter} for each fork of a run. Thread-safe. */
public interface WorkerStarters {
  /** The subject of a fork that only discovers tests. */
  Set<String> DISCOVERY = Set.of("(discovery)");

  /** How long a fork is expected to run. */
  enum Length {
    /** A few seconds at most. */
    BRIEF,
    UNKNOWN
  }

  /**
   * What a fork is for, as far as that bears on how to start it.
   *
   * @param subjects the test classes that it runs, or {@link #DISCOVERY}
   */
  record Purpose(Jvm jvm, Set<String> subjects, Length length) {}

  /** One try at running a fork. It may start several workers, one for each rank. */
  interface Attempt<T> {
    T run(WorkerStarter starter) throws IOException;
  }

  /** Runs the attempt. If its JVM does not come up, it may be run again with a plainer starter. */
  <T> T run(Purpose purpose, Attempt<T> attempt) throws IOException;

  /** Announces further forks, so that costly preparation is done only if they repay it. */
  default void expect(Jvm jvm, int forks) {}

  /** Called once, when no fork runs any more. */
  default void close(boolean interrupted) {}
}
