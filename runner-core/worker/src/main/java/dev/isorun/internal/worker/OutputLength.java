package dev.isorun.internal.worker;

import dev.isorun.internal.worker.protocol.Protocol;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Tells how much a fork has written to one standard stream, including what is still in its pipe.
 */
final class OutputLength {
  // Never let go of: on JDK 8 their finalizers would close the descriptors.
  private static final FileInputStream OUT = new FileInputStream(FileDescriptor.out);
  private static final FileInputStream ERR = new FileInputStream(FileDescriptor.err);

  /** Only a runner that has stalled or died takes so long. */
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final File log;
  private final File copying;
  private final @Nullable InputStream pipe;

  private OutputLength(File directory, String name, int descriptor, InputStream stream) {
    this.log = new File(directory, name);
    this.copying = new File(directory, Protocol.COPYING_FILE);
    this.pipe = target(descriptor).endsWith(Protocol.PIPE_TO + name) ? stream : null;
  }

  static OutputLength ofStdout(File directory) {
    return new OutputLength(directory, Protocol.STDOUT_FILE, 1, OUT);
  }

  static OutputLength ofStderr(File directory) {
    return new OutputLength(directory, Protocol.STDERR_FILE, 2, ERR);
  }

  /** Asked, because a wrapper may have redirected it. */
  private static String target(int descriptor) {
    try {
      return Files.readSymbolicLink(Paths.get("/proc/self/fd/" + descriptor)).toString();
    } catch (IOException | SecurityException e) {
      return "";
    }
  }

  /** In bytes, or -1 if a security manager forbids looking. */
  long get() {
    try {
      long start = System.nanoTime();
      while (pipe != null && System.nanoTime() - start < PATIENCE_NANOS) {
        // The sum is exact if no byte was on its way from the pipe to the log meanwhile.
        long logged = log.length();
        int waiting = waiting();
        if (!copying.exists() && log.length() == logged) {
          return logged + waiting;
        }
        Thread.yield();
      }
      return log.length();
    } catch (SecurityException e) {
      return -1;
    }
  }

  /** Waits until the log has all that was written so far. Returns whether it has. */
  boolean awaitLogged() {
    long length = get();
    long start = System.nanoTime();
    while (log.length() < length && System.nanoTime() - start < PATIENCE_NANOS) {
      Thread.yield();
    }
    return log.length() >= length;
  }

  private int waiting() {
    try {
      return pipe == null ? 0 : pipe.available();
    } catch (IOException closedByATest) {
      return 0;
    }
  }
}
