package dev.isorun.internal.gradle.probe;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Paths;

/** Ends a daemon that was started for {@code isorun watch} alone, however that watch ends. */
final class DaemonEnd {
  private DaemonEnd() {}

  /** {@code lifeline} is a file that the watch keeps locked. */
  static void arrange(String lifeline) {
    Thread thread = new Thread(() -> await(lifeline), "isorun-lifeline");
    thread.setDaemon(true);
    thread.start();
  }

  private static void await(String lifeline) {
    try (FileChannel channel = FileChannel.open(Paths.get(lifeline))) {
      channel.lock(0, Long.MAX_VALUE, true);
      // Gradle's shutdown hooks would make the registry's directory again.
      Runtime.getRuntime().halt(0);
    } catch (OverlappingFileLockException | IOException e) {
      // An earlier build's thread waits already. If none does, the daemon ends with its registry.
    }
  }
}
