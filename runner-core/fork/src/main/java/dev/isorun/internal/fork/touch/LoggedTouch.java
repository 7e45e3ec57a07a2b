package dev.isorun.internal.fork.touch;

/** A touch in a fork's log, which the fork may be waiting to carry out. */
public final class LoggedTouch {
  public final Touch touch;

  /** Whether it comes from the thread that runs the tests, so that they wait along with it. */
  public final boolean leading;

  final int offset;
  boolean asking;
  boolean refused;

  LoggedTouch(Touch touch, boolean leading, int offset) {
    this.touch = touch;
    this.leading = leading;
    this.offset = offset;
  }

  /** Whether the fork has gone on with it, as of the last {@link Recording#readOn}. */
  public boolean isCarriedOut() {
    return !asking && !refused;
  }
}
