package dev.isorun.internal.fork.os;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Copies one pipe to a log, until the last process that could write to it has closed it. */
final class PipeCopy implements Runnable {
  private static final Executor THREADS =
      Executors.newCachedThreadPool(
          task -> {
            Thread thread = new Thread(task, "isorun-output");
            thread.setDaemon(true);
            return thread;
          });

  private final InputStream pipe;
  private final OutputStream log;

  private PipeCopy(InputStream pipe, Path log) throws IOException {
    this.pipe = pipe;
    this.log = new FileOutputStream(log.toFile(), true);
  }

  /** The result is done when both pipes have ended, and fails if any output was lost. */
  static Future<?> start(InputStream stdout, InputStream stderr, ForkLogs files)
      throws IOException {
    return CompletableFuture.allOf(
        CompletableFuture.runAsync(new PipeCopy(stdout, files.stdout()), THREADS),
        CompletableFuture.runAsync(new PipeCopy(stderr, files.stderr()), THREADS));
  }

  @Override
  public void run() {
    try (pipe;
        log) {
      try {
        // Not transferTo, which on JDK 21 asks a file for its position, and fails on a named pipe.
        byte[] buffer = new byte[8192];
        for (int count = pipe.read(buffer); count >= 0; count = pipe.read(buffer)) {
          log.write(buffer, 0, count);
        }
      } finally {
        // On a full disk the rest is dropped, so that the fork does not hang.
        pipe.transferTo(OutputStream.nullOutputStream());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
