package dev.isorun.internal.cli;

import dev.isorun.internal.fork.base.UsageException;

/** The ranges of numeric options. */
final class Numbers {
  private Numbers() {}

  static int within(String option, int value, int least, int most) {
    if (value < least || value > most) {
      throw new UsageException(
          "%s must be from %d to %d, not %d".formatted(option, least, most, value));
    }
    return value;
  }
}
