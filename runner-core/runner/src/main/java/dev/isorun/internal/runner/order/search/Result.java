package dev.isorun.internal.runner.order.search;

/** A test's verdict, as far as a search cares. Later ones outweigh earlier ones. */
public enum Result {
  SKIP,
  PASS,
  FAIL;

  /** The verdict that would show a dependency, where this is the verdict alone. */
  public Result opposite() {
    return this == FAIL ? PASS : FAIL;
  }

  /** The verdict on a test of which these are two parts. */
  public Result and(Result other) {
    return compareTo(other) >= 0 ? this : other;
  }
}
