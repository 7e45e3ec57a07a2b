package dev.isorun.internal.fork.os;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Where what a fork prints is kept. */
public interface ForkLogs {
  /** What a fork's output means for its test. */
  enum Role {
    /** It is only for people. */
    SHOWN,
    /** As under CTest, the fork lasts until no descendant can write there. */
    AWAITED,
    /** It is awaited, and any part of it can change the verdict, so that none may be lost. */
    JUDGED
  }

  /** The fork's own directory, which holds both logs. */
  Path directory();

  Path stdout();

  Path stderr();

  Role role();

  default boolean endsWithOutput() {
    return role() != Role.SHOWN;
  }

  /** A file that each of its processes maps; null if there is none. */
  default @Nullable Path mappedFile() {
    return null;
  }
}
