package dev.isorun.internal.fork.clone;

import java.util.Locale;

/** How forks come to exist. */
public enum Start {
  /** Clones where that is safe and pays, and fresh JVMs otherwise. */
  AUTO,
  /** Clones, or an error that says why there can be none. */
  CLONE,
  FRESH;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
