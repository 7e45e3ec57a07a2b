package dev.isorun.internal.fork.os;

import java.io.IOException;
import java.util.List;

/** A started process, with its descendants. */
public interface ProcessTree {
  Process process();

  /** Called now and then while the process runs. */
  void observe();

  /** Those that are alive, the process itself included. */
  List<ProcessHandle> members();

  /** The processes that a debugger on this machine can attach to. */
  default List<ProcessHandle> inspectable() {
    return members();
  }

  /**
   * Called before each look at the clock. Returns whether another process has taken over the fork,
   * which {@link #process} and {@link #members} then describe.
   *
   * @param ended whether the process has ended
   * @param began whether it has reported more than that it runs
   */
  default boolean handOver(boolean ended, boolean began) throws IOException {
    return false;
  }

  /** Called once, when nothing of the fork runs any more. */
  default void release() {}

  /** What the process left running where it cannot be reached from here, and was ended there. */
  default List<String> endedElsewhere() {
    return List.of();
  }
}
