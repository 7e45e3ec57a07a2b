package dev.isorun.internal.fork.os;

import java.io.IOException;
import java.util.concurrent.Future;

/** How what forks print gets to their logs. Thread-safe. */
public interface ForkOutput {
  /** Where a fork that is about to start is to print. {@link #close} has to follow. */
  OutputTargets open(ForkLogs files) throws IOException;

  /** Opens the fork's output, and has a process that is about to start print there. */
  default void redirect(ProcessBuilder builder, ForkLogs files) throws IOException {
    OutputTargets targets = open(files);
    builder
        .redirectOutput(ProcessBuilder.Redirect.appendTo(targets.stdout().toFile()))
        .redirectError(ProcessBuilder.Redirect.appendTo(targets.stderr().toFile()));
  }

  /**
   * Takes over the output of a fork that {@link ForkLogs#endsWithOutput} and has just started. The
   * result is done when no process can write there any more, and the logs hold all of it.
   */
  Future<?> followToEnd(Process process, ForkLogs files) throws IOException;

  /** Has the fork's logs hold all that it has printed so far. */
  default void flush(ForkLogs files) {}

  /** The same for the last time. */
  default void close(ForkLogs files) {}
}
