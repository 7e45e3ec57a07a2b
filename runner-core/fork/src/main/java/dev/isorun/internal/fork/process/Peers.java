package dev.isorun.internal.fork.process;

import dev.isorun.internal.fork.os.ProcessTree;

/**
 * How the other ranks of a group affect one rank's timeout and ending. A lone fork has {@link
 * #NONE}.
 */
public interface Peers {
  Peers NONE = new Peers() {};

  /** The rank's process runs. */
  default void watching(ProcessTree tree) {}

  /** Whether its time should not count yet, because another rank is still starting. */
  default boolean areStarting() {
    return false;
  }

  /** Whether another rank has timed out, so that this one has to show its stack too. */
  default boolean timedOut() {
    return false;
  }

  /** The parent has decided to end it. */
  default void ending(Exit.Cause cause) {}

  /** Called after the thread dump. Blocks until this rank may be killed. */
  default void beforeKill() {}
}
