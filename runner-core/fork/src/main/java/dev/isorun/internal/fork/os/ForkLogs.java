package dev.isorun.internal.fork.os;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Where what a fork prints is kept. */
public interface ForkLogs {
  /** The fork's own directory, which holds both logs. */
  Path directory();

  Path stdout();

  Path stderr();

  /** Whether the fork lasts, as under CTest, until no descendant can write to its output. */
  boolean endsWithOutput();

  /** A file that each of its processes maps; null if there is none. */
  default @Nullable Path mappedFile() {
    return null;
  }
}
