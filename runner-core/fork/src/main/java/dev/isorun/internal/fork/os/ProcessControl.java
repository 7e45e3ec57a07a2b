package dev.isorun.internal.fork.os;

import java.io.IOException;
import java.nio.file.Path;

/** What the operating system offers for keeping hold of a process and all that it starts. */
public interface ProcessControl extends AutoCloseable {
  /** Names a fork in the environment of all its descendants. */
  String MARKER = "ISORUN_FORK_ID";

  /** Whether a process is found with all that it started, even one that this JVM did not start. */
  default boolean tracksSessions() {
    return false;
  }

  ForkOutput output();

  ProcessTree start(ProcessBuilder builder, ForkLogs files) throws IOException;

  /** A new value for {@link #MARKER}. */
  String newMarker();

  /** The tree of a process that another one has started, in a session of its own. */
  ProcessTree adopt(Process process, String marker, ForkLogs files) throws IOException;

  /** Frees the disk space of a part of a file that is being appended to, if that is possible. */
  void discard(Path file, long from, long to);

  @Override
  void close();
}
