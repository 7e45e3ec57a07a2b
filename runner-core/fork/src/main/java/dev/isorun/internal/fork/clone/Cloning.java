package dev.isorun.internal.fork.clone;

import dev.isorun.internal.fork.clone.plan.ClonePlan;
import dev.isorun.internal.fork.clone.plan.CloneRequest;
import dev.isorun.internal.fork.jvm.Jvm;
import java.util.List;
import java.util.Map;

/** What a scheduler needs in order to have forks start as clones. Thread-safe. */
public interface Cloning extends AutoCloseable {
  /** Every fork starts fresh. */
  Cloning NONE = new Cloning() {};

  /** Announces forks that will be planned one by one, so that the first can be a clone too. */
  default void announce(Jvm jvm, int forks) {}

  /**
   * Plans forks, of which up to {@code jobs} run at a time. Leaves out those that start fresh.
   *
   * @param slot one of the run's, for a JVM that may have to be asked about Spring's contexts
   * @throws SetupException if a clone is required and there can be none
   */
  default Map<CloneRequest, ClonePlan> plan(List<CloneRequest> forks, int jobs, int slot) {
    return Map.of();
  }

  /**
   * What a fork would do if it were given this slot now. It never waits.
   *
   * @param changed is called if a fork that starts by this step frees others before its own end
   * @throws SetupException if a clone is required and there can be none
   */
  default NextStep next(ClonePlan plan, int slot, Runnable changed) {
    return NextStep.FRESH;
  }

  /**
   * Whether a planned fork should take the rest of its class along, because it starts an
   * application that cannot be copied.
   */
  default boolean runsByClass(CloneRequest fork) {
    return false;
  }

  /** Whether a planned fork is to have an application from another, if that can be copied. */
  default boolean sharesApplication(CloneRequest fork) {
    return false;
  }

  /** Tells the user which classes have run in that way since the last call, and why. */
  default void sayWhichRanByClass() {}

  /** Whether this class's forks each ran its set-up, and could instead be clones made after it. */
  default boolean couldShareSetUp(String testClass) {
    return false;
  }

  /** Called once, when no fork runs any more. */
  @Override
  default void close() {}
}
