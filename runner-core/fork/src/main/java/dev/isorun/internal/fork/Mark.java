package dev.isorun.internal.fork;

import dev.isorun.internal.worker.Message;

/** A point in a fork's output: the lengths of its stdout and stderr. */
record Mark(long out, long err) {
  static final Mark START = new Mark(0, 0);

  /** Where this event was written. A length that it does not know stays as it is here. */
  Mark advancedTo(Message event) {
    long newOut = event.number("out");
    long newErr = event.number("err");
    return new Mark(newOut < 0 ? out : newOut, newErr < 0 ? err : newErr);
  }
}
