package dev.isorun.internal.fork.process;

import dev.isorun.internal.worker.protocol.Message;

/** A point in a fork's output: the lengths of its stdout and stderr. */
public record LogOffsets(long out, long err) {
  public static final LogOffsets START = new LogOffsets(0, 0);

  /**
   * The lengths when this event was written. One that the event lacks keeps its value from here.
   */
  public LogOffsets advancedTo(Message event) {
    long newOut = event.number("out");
    long newErr = event.number("err");
    return new LogOffsets(newOut < 0 ? out : newOut, newErr < 0 ? err : newErr);
  }
}
