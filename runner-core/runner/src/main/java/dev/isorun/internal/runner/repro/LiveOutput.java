package dev.isorun.internal.runner.repro;

import dev.isorun.internal.fork.process.ForkFiles;
import java.io.IOException;
import java.io.PrintStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Copies a fork's logs to this process's streams while they grow. The lines of a rank begin with
 * its index.
 */
final class LiveOutput implements AutoCloseable {
  private static final long POLL_MS = 50;

  private final ForkFiles files;
  private final CountDownLatch closed = new CountDownLatch(1);
  private final Screen out;
  private final Screen err;
  private final List<Log> logs = new ArrayList<>();
  private int ranks;

  LiveOutput(ForkFiles files, PrintStream out, PrintStream err) {
    this.files = files;
    this.out = new Screen(out);
    this.err = new Screen(err);
    add(files, "");
    Thread follower = new Thread(this::follow, "isorun-output");
    follower.setDaemon(true);
    follower.start();
  }

  private void add(ForkFiles writer, String prefix) {
    logs.add(new Log(writer.stdout(), prefix, out));
    logs.add(new Log(writer.stderr(), prefix, err));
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
    for (; Files.isDirectory(files.ofRank(ranks).directory()); ranks++) {
      add(files.ofRank(ranks), "[" + ranks + "] ");
    }
    logs.forEach(Log::copy);
  }

  /** Copies what is left, and ends its last line. */
  @Override
  public synchronized void close() {
    closed.countDown();
    copy();
    out.endLine();
  }

  /** A stream that several logs share. */
  private static final class Screen {
    final PrintStream stream;
    @Nullable Log midLine;

    Screen(PrintStream stream) {
      this.stream = stream;
    }

    void write(Log from, byte[] bytes, int length) {
      for (int start = 0, end = 0; start < length; start = end) {
        do {
          end++;
        } while (end < length && bytes[end - 1] != '\n');
        if (midLine != from) {
          endLine();
          stream.print(from.prefix);
        }
        stream.write(bytes, start, end - start);
        midLine = bytes[end - 1] == '\n' ? null : from;
      }
      stream.flush();
    }

    void endLine() {
      if (midLine != null) {
        stream.println();
        midLine = null;
      }
    }
  }

  private static final class Log {
    final String prefix;
    private final Path file;
    private final Screen screen;
    private long copied;

    Log(Path file, String prefix, Screen screen) {
      this.file = file;
      this.prefix = prefix;
      this.screen = screen;
    }

    void copy() {
      long length = file.toFile().length();
      if (length <= copied) {
        return;
      }
      try (RandomAccessFile in = new RandomAccessFile(file.toFile(), "r")) {
        in.seek(copied);
        byte[] buffer = new byte[1 << 16];
        for (int read; copied < length && (read = in.read(buffer)) > 0; ) {
          screen.write(this, buffer, read);
          copied += read;
        }
      } catch (IOException e) {
        // The log stays in the state directory.
      }
    }
  }
}
