package dev.isorun.internal.worker.support;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What {@code ProcessHandle} tells, for systems without {@code /proc}. Java 8 lacks that class. */
public final class ProcessHandles {
  private ProcessHandles() {}

  /** Null on Java 8. */
  public static @Nullable String ownPid() {
    try {
      Class<?> type = Class.forName("java.lang.ProcessHandle");
      return type.getMethod("pid").invoke(type.getMethod("current").invoke(null)).toString();
    } catch (ReflectiveOperationException e) {
      return null;
    }
  }

  /** False also where that cannot be told. */
  public static boolean isKnownToRun(long pid) {
    try {
      Class<?> type = Class.forName("java.lang.ProcessHandle");
      return ((Optional<?>) type.getMethod("of", long.class).invoke(null, pid)).isPresent();
    } catch (ReflectiveOperationException e) {
      return false;
    }
  }
}
