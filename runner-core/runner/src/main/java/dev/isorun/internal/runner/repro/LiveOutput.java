package dev.isorun.internal.runner.repro;

import dev.isorun.internal.fork.ForkFiles;
import java.io.IOException;
import java.io.PrintStream;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Copies a fork's logs to this process's streams while they grow. */
final class LiveOutput implements AutoCloseable {
  private static final long POLL_MS = 50;

  private final ForkFiles files;
  private final long[] copied = new long[2];
  private final CountDownLatch closed = new CountDownLatch(1);
  private final PrintStream out;
  private final PrintStream err;
  private boolean midLine;

  LiveOutput(ForkFiles files, PrintStream out, PrintStream err) {
    this.files = files;
    this.out = out;
    this.err = err;
    Thread follower = new Thread(this::follow, "isorun-output");
    follower.setDaemon(true);
    follower.start();
  }

  private void follow() {
    try {
      while (!closed.await(POLL_MS, TimeUnit.MILLISECONDS)) {
        copy();
      }
    } catch (InterruptedException e) {
      // Closing copies the rest.
    }
  }

  private synchronized void copy() {
    copy(0, files.stdout(), out);
    copy(1, files.stderr(), err);
  }

  private void copy(int index, Path log, PrintStream stream) {
    long length = log.toFile().length();
    if (length <= copied[index]) {
      return;
    }
    try (RandomAccessFile in = new RandomAccessFile(log.toFile(), "r")) {
      in.seek(copied[index]);
      byte[] buffer = new byte[1 << 16];
      for (int read; copied[index] < length && (read = in.read(buffer)) > 0; ) {
        stream.write(buffer, 0, read);
        copied[index] += read;
        midLine = stream == out ? buffer[read - 1] != '\n' : midLine;
      }
      stream.flush();
    } catch (IOException e) {
      // The log stays in the state directory.
    }
  }

  /** Copies what is left, and ends its last line. */
  @Override
  public synchronized void close() {
    closed.countDown();
    copy();
    if (midLine) {
      out.println();
    }
  }
}
