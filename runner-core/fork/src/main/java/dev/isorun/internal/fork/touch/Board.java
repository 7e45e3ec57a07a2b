package dev.isorun.internal.fork.touch;

import dev.isorun.internal.fork.base.NativeText;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The file through which the forks of a run find out that they may be about to meet, and count
 * their questions. The library's {@code log.c} has the layout. Thread-safe.
 */
public final class Board implements AutoCloseable {
  private static final int CELLS = 1 << 13;
  private static final int RESERVED = Long.BYTES;
  private static final int SIZE = RESERVED + CELLS + CELLS * 4 * Long.BYTES;

  private final Path path;
  private final RandomAccessFile file;

  Board(Path path) throws IOException {
    // Written out, since a fork could not be told that the disk is full.
    this.path = Files.write(path, new byte[SIZE]);
    this.file = new RandomAccessFile(path.toFile(), "rw");
  }

  Path path() {
    return path;
  }

  /** A number that changes with each question. */
  public synchronized long questions() throws IOException {
    byte[] count = new byte[Long.BYTES];
    file.seek(0);
    file.readFully(count);
    return ByteBuffer.wrap(count).getLong();
  }

  /** From now on, every fork asks before it touches this. */
  public synchronized void reserve(String name) throws IOException {
    long hash = 0xcbf29ce484222325L;
    for (byte next : name.getBytes(NativeText.CHARSET)) {
      hash = (hash ^ (next & 0xff)) * 0x100000001b3L;
    }
    file.seek(RESERVED + (hash >>> 16) % CELLS);
    file.write(1);
    VarHandle.fullFence();
  }

  @Override
  public synchronized void close() throws IOException {
    file.close();
  }
}
