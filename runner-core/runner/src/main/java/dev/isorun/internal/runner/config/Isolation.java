package dev.isorun.internal.runner.config;

import dev.isorun.internal.fork.base.UsageException;
import java.util.Locale;

/** What gets a JVM of its own. */
public enum Isolation {
  INVOCATION,
  METHOD,
  CLASS,
  NONE;

  /** The name that users write. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  public static Isolation parse(String text) {
    for (Isolation isolation : values()) {
      if (isolation.label().equalsIgnoreCase(text)) {
        return isolation;
      }
    }
    throw new UsageException(
        "'" + text + "' is not an isolation: write method, invocation, class or none");
  }
}
