package dev.isorun.internal.fork;

import dev.isorun.internal.worker.Message;

/** A point in a fork's output: the lengths of its stdout and stderr. */
record Mark(long out, long err) {
  static final Mark START = new Mark(0, 0);

  /** Where this event was written, and never before this mark. */
  Mark advancedTo(Message event) {
    return new Mark(Math.max(out, event.number("out")), Math.max(err, event.number("err")));
  }
}
