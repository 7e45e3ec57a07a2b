package dev.isorun.internal.fork.os;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.worker.protocol.Protocol;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Carries forks' output to their logs through named pipes. On Linux, {@code >/dev/stderr} opens the
 * stream's file anew, which would empty a log and does a pipe no harm. Only a fork that {@link
 * ForkLogs#endsWithOutput} waits for the end of its pipes; for any other, a grandchild that keeps
 * one open holds nothing up.
 */
final class OutputPipes implements ForkOutput, AutoCloseable {
  /** Java cannot make a pipe with a name, so one call of {@code mkfifo} serves so many forks. */
  private static final int FORKS_AT_ONCE = 32;

  private static final long SHORTEST_PAUSE_NANOS = 100_000;
  private static final long LONGEST_PAUSE_NANOS = 20_000_000;

  private final Path directory;
  private final Predicate<ForkLogs> wanted;
  private final Deque<OutputTargets> spare = new ArrayDeque<>();

  /** By the fork's directory. */
  private final Map<Path, Pair> open = new ConcurrentHashMap<>();

  private @Nullable Thread pump;
  private int made;
  private boolean unavailable;
  private volatile boolean closed;

  /**
   * @param directory is on a local disk, and is removed after the run
   * @param wanted which forks get pipes, besides those that end with their output
   */
  OutputPipes(Path directory, Predicate<ForkLogs> wanted) {
    this.directory = directory;
    this.wanted = wanted;
  }

  /** Creates the fork's logs. Where there can be no pipes, it has to write to those directly. */
  @Override
  public synchronized OutputTargets open(ForkLogs files) throws IOException {
    if (open.containsKey(files.directory()) || !(files.endsWithOutput() || wanted.test(files))) {
      return targetsOf(files);
    }
    if (hasSpare()) {
      open.put(files.directory(), new Pair(spare.remove(), files));
      if (pump == null && !files.endsWithOutput()) {
        pump = new Thread(this::pump, "isorun-pipes");
        pump.setDaemon(true);
        pump.start();
      }
    } else if (files.endsWithOutput()) {
      throw new SetupException(
          "cannot make a named pipe in %s: install mkfifo, or set java.io.tmpdir to a directory on a local disk"
              .formatted(directory));
    }
    return targetsOf(files);
  }

  @Override
  public Future<?> followToEnd(Process process, ForkLogs files) throws IOException {
    return requireNonNull(open.get(files.directory())).followToEnd(files);
  }

  /** What the fork has been given to write to. */
  OutputTargets targetsOf(ForkLogs files) {
    Pair pair = open.get(files.directory());
    return pair == null ? OutputTargets.logsOf(files) : pair.names;
  }

  private boolean hasSpare() {
    if (spare.isEmpty() && !unavailable) {
      List<String> command = new ArrayList<>(List.of("mkfifo"));
      List<OutputTargets> batch = new ArrayList<>();
      for (int i = 0; i < FORKS_AT_ONCE; i++) {
        String prefix = ++made + Protocol.PIPE_TO;
        OutputTargets names =
            new OutputTargets(
                directory.resolve(prefix + Protocol.STDOUT_FILE),
                directory.resolve(prefix + Protocol.STDERR_FILE));
        batch.add(names);
        command.addAll(List.of(names.stdout().toString(), names.stderr().toString()));
      }
      unavailable = !succeeds(command);
      spare.addAll(unavailable ? List.of() : batch);
    }
    return !spare.isEmpty();
  }

  /** Without ZT-Exec, whose classes and threads would delay the first fork of every run. */
  private static boolean succeeds(List<String> command) {
    try {
      Process process =
          new ProcessBuilder(command)
              .redirectOutput(ProcessBuilder.Redirect.DISCARD)
              .redirectError(ProcessBuilder.Redirect.DISCARD)
              .start();
      return process.waitFor(30, TimeUnit.SECONDS) && process.exitValue() == 0;
    } catch (IOException e) {
      return false;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  /** Polls, because a worker can only count its output while no read is under way. */
  private void pump() {
    long pause = LONGEST_PAUSE_NANOS;
    while (!closed) {
      int most = 0;
      for (Pair pair : open.values()) {
        most = Math.max(most, pair.drain());
      }
      // A trickle is left to gather, and a flood is followed at once.
      boolean flood = most >= Pair.CAPACITY / 4;
      pause = flood ? SHORTEST_PAUSE_NANOS : Math.min(2 * pause, LONGEST_PAUSE_NANOS);
      if (most < Pair.CAPACITY / 2) {
        LockSupport.parkNanos(pause);
      }
    }
  }

  @Override
  public void flush(ForkLogs files) {
    Pair pair = open.get(files.directory());
    if (pair != null) {
      pair.drain();
    }
  }

  /** Logs the rest, and removes the fork's pipes. */
  @Override
  public void close(ForkLogs files) {
    Pair pair = open.remove(files.directory());
    if (pair != null) {
      pair.close();
    }
  }

  @Override
  public void close() {
    closed = true;
    open.values().forEach(Pair::close);
  }

  /** The two pipes of one fork. */
  private static final class Pair {
    static final int CAPACITY = 64 * 1024;

    final OutputTargets names;
    private final File copying;
    private final List<Line> lines = new ArrayList<>();

    private record Line(FileInputStream pipe, OutputStream log) {}

    Pair(OutputTargets names, ForkLogs files) throws IOException {
      this.names = names;
      this.copying = files.directory().resolve(Protocol.COPYING_FILE).toFile();
      connect(names.stdout().toFile(), files.stdout());
      connect(names.stderr().toFile(), files.stderr());
    }

    private void connect(File name, Path log) throws IOException {
      // Opened for writing too, or this would wait for the fork.
      FileInputStream pipe = new FileInputStream(new RandomAccessFile(name, "rw").getFD());
      lines.add(new Line(pipe, new FileOutputStream(log.toFile(), true)));
    }

    /** Returns the most bytes that one pipe had. */
    synchronized int drain() {
      int most = 0;
      for (Line line : lines) {
        most = Math.max(most, drain(line));
      }
      return most;
    }

    private int drain(Line line) {
      int count = 0;
      try {
        count = line.pipe().available();
        if (count > 0) {
          copy(line, new byte[count]);
        }
      } catch (IOException e) {
        // The disk is full. The fork must not hang for that, so its output is dropped.
      }
      return count;
    }

    private void copy(Line line, byte[] bytes) throws IOException {
      // A directory, because making one does not throw.
      copying.mkdir();
      try {
        line.log().write(bytes, 0, line.pipe().read(bytes));
      } finally {
        copying.delete();
      }
    }

    /** Gives up this JVM's own writing ends, without which a pipe ends with its last writer. */
    synchronized Future<?> followToEnd(ForkLogs files) throws IOException {
      InputStream stdout = new FileInputStream(names.stdout().toFile());
      InputStream stderr = new FileInputStream(names.stderr().toFile());
      disconnect();
      return PipeCopy.start(stdout, stderr, files);
    }

    synchronized void close() {
      drain();
      disconnect();
      names.stdout().toFile().delete();
      names.stderr().toFile().delete();
    }

    private void disconnect() {
      for (Line line : lines) {
        try {
          line.pipe().close();
          line.log().close();
        } catch (IOException e) {
          // Neither has a buffer.
        }
      }
      lines.clear();
    }
  }
}
