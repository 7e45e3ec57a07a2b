package dev.isorun.internal.fork.os;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** What the operating system offers for keeping hold of a process and all that it starts. */
public interface ProcessControl extends AutoCloseable {
  /** Names a fork in the environment of all its descendants. */
  String MARKER = "ISORUN_FORK_ID";

  /** A started process, with its descendants. */
  interface Family {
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
     * Called before each look at the clock. Returns whether another process has taken over the
     * fork, which {@link #process} and {@link #members} then describe.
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

  /** Whether a process is found with all that it started, even one that this JVM did not start. */
  default boolean tracksSessions() {
    return false;
  }

  /** Where a fork that is about to start is to print. {@link #closeOutput} has to follow. */
  default Outlets openOutput(ForkLogs files) throws IOException {
    return Outlets.logsOf(files);
  }

  /** Has the fork's logs hold all that it has printed so far. */
  default void flushOutput(ForkLogs files) {}

  /** The same for the last time. */
  default void closeOutput(ForkLogs files) {}

  Family start(ProcessBuilder builder, ForkLogs files) throws IOException;

  /** A new value for {@link #MARKER}. */
  String newMarker();

  /** The family of a process that another one has started, in a session of its own. */
  Family adopt(Process process, String marker, ForkLogs files) throws IOException;

  /** Frees the disk space of a part of a file that is being appended to, if that is possible. */
  void discard(Path file, long from, long to);

  @Override
  void close();
}
