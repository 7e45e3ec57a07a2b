package dev.isorun.internal.fork.os;

import java.nio.file.Path;

/** Where what a fork prints is kept. */
public interface ForkLogs {
  /** The fork's own directory, which holds both logs. */
  Path directory();

  Path stdout();

  Path stderr();
}
