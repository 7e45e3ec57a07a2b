package dev.isorun.internal.transport.ffi;

import org.jspecify.annotations.Nullable;

/** Reads the process's variables, with empty ones counted as unset. */
public final class Environment {
  private Environment() {}

  public static @Nullable String get(String name) {
    String value = System.getenv(name);
    return value == null || value.isEmpty() ? null : value;
  }
}
