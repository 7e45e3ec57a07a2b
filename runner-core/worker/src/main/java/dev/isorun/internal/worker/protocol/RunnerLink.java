package dev.isorun.internal.worker.protocol;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The probe's side of a build that pauses at each test execution or task. The runner's {@code
 * PausedBuild} describes the files that the two share.
 *
 * <p>The probes of Maven and Gradle carry a copy of this class, so it uses no other.
 */
public final class RunnerLink {
  private static final long POLL_MILLIS = 50;

  private final Path directory;

  private RunnerLink(Path directory) {
    this.directory = directory;
  }

  /** Null if the runner has named no directory, and so wants no pause. */
  public static @Nullable RunnerLink in(@Nullable String directory) {
    return directory == null || directory.isEmpty() ? null : new RunnerLink(Paths.get(directory));
  }

  public Path newTicket() {
    return directory.resolve(UUID.randomUUID().toString());
  }

  /** Returns true once the runner has run the tests, and false if it wants no more. */
  public boolean await(Path ticket) throws InterruptedException {
    while (!Files.exists(ticket) && isWanted()) {
      Thread.sleep(POLL_MILLIS);
    }
    return Files.exists(ticket);
  }

  /** False once the runner has stopped, however it did. */
  public boolean isWanted() {
    // One JVM cannot try the same lock twice at once.
    synchronized (RunnerLink.class) {
      try (FileChannel lock =
          FileChannel.open(directory.resolve("lock"), StandardOpenOption.WRITE)) {
        return lock.tryLock() == null;
      } catch (IOException gone) {
        return false;
      }
    }
  }
}
