package dev.isorun.internal.fork.touch;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.os.BundledLibrary;
import dev.isorun.internal.fork.os.OperatingSystem;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The recorder's library, ready to be preloaded into the forks of one host. Thread-safe. */
public final class TouchRecorder implements AutoCloseable {
  public static final BundledLibrary LIBRARY = new BundledLibrary("record", "the recorder");
  private static final long TRIAL_LIMIT_SECONDS = 30;

  private final Path temporaryRoot;
  private final Set<String> privateDirectories = new ConcurrentSkipListSet<>();
  private final AtomicInteger names = new AtomicInteger();
  private final Path library;

  private TouchRecorder(Path temporaryRoot, Path directory) throws IOException {
    this.temporaryRoot = temporaryRoot;
    leaveOut(temporaryRoot);
    leaveOut(directory);
    this.library =
        LIBRARY.extract(
            Stream.of(temporaryRoot, directory)
                .filter(place -> OperatingSystem.CURRENT.canPreload(place.toString()))
                .toList());
  }

  /**
   * Tries it on one process. What forks do in the two directories is not recorded.
   *
   * @throws IOException with a text that completes "because ..." if it does not work here
   */
  public static TouchRecorder start(Path temporaryRoot, Path directory) throws IOException {
    Optional<String> objection = LIBRARY.objection();
    if (objection.isPresent()) {
      throw new IOException(objection.get());
    }
    TouchRecorder recorder = new TouchRecorder(temporaryRoot, directory);
    boolean works = false;
    try {
      works = recorder.passesTrial();
    } finally {
      if (!works) {
        recorder.close();
      }
    }
    if (!works) {
      throw new IOException("this system does not preload the recorder");
    }
    return recorder;
  }

  /** What later forks do in this directory is not recorded. */
  public void leaveOut(Path own) throws IOException {
    privateDirectories.add(own.toAbsolutePath().normalize().toString());
    privateDirectories.add(own.toRealPath().toString());
  }

  private boolean passesTrial() throws IOException {
    List<String> command = new ArrayList<>(OperatingSystem.CURRENT.detaching());
    command.addAll(List.of("/bin/sh", "-c", ":"));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD);
    try (Recording trial = open(null)) {
      trial.preloadInto(builder.environment());
      Process process = builder.start();
      try {
        return process.waitFor(TRIAL_LIMIT_SECONDS, TimeUnit.SECONDS)
            && process.exitValue() == 0
            && trial.wasRecorded();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new IOException("the run was interrupted", e);
      } finally {
        process.destroyForcibly();
      }
    }
  }

  /** A log for one attempt of a fork. With no board, that fork waits for no other. */
  public Recording open(@Nullable Board board) throws IOException {
    List<String> paths = new ArrayList<>(List.of(board == null ? "" : board.path().toString()));
    paths.addAll(privateDirectories);
    return new Recording(newFile(), library, paths);
  }

  public Board newBoard() throws IOException {
    return new Board(newFile());
  }

  private Path newFile() {
    return temporaryRoot.resolve(TouchLog.FILE_PREFIX + names.incrementAndGet());
  }

  @Override
  public void close() {
    FileTrees.delete(library);
  }
}
