package dev.isorun.internal.runner.session;

import dev.isorun.internal.fork.clone.plan.CloneRequest;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.process.WorkerStarter;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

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
   * @param cloning null unless it may be a clone
   */
  record Purpose(Jvm jvm, Set<String> subjects, Length length, @Nullable CloneRequest cloning) {
    /** For a fork that starts fresh. */
    public Purpose(Jvm jvm, Set<String> subjects, Length length) {
      this(jvm, subjects, length, null);
    }
  }

  /** One try at running a fork. It may start several workers, one for each rank. */
  interface Attempt<T> {
    T run(WorkerStarter starter) throws IOException;
  }

  /** Runs the attempt. If its JVM does not come up, it may be run again with a plainer starter. */
  <T> T run(Purpose purpose, Attempt<T> attempt) throws IOException;

  /**
   * Announces forks that no plan holds, so that costly preparation is done only if they repay it.
   */
  default void expect(Jvm jvm, int forks) {}

  /**
   * Announces the forks of a plan, in their preferred order. Returns their indices in the order to
   * start them, which may keep those together that start from the same template.
   */
  default List<Integer> arrange(List<Purpose> purposes, int jobs) {
    return IntStream.range(0, purposes.size()).boxed().toList();
  }

  /** Whether this class's forks each ran its set-up, and could instead be clones made after it. */
  default boolean couldShareSetUp(String testClass) {
    return false;
  }

  /** Called once, when no fork runs any more. */
  default void close(boolean interrupted) {}
}
