package dev.isorun.internal.runner.config;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/** When the terminal's output is coloured. */
public enum ColorChoice {
  AUTO,
  ALWAYS,
  NEVER;

  /** {@code noColor} is the value of the variable {@code NO_COLOR}. */
  public boolean isUsed(boolean tty, @Nullable String noColor) {
    return this == ALWAYS || (this == AUTO && tty && requireNonNullElse(noColor, "").isEmpty());
  }
}
