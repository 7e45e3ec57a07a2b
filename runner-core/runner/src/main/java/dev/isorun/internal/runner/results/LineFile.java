package dev.isorun.internal.runner.results;

import dev.isorun.internal.runner.support.AtomicFile;
import dev.isorun.internal.runner.support.IoErrors;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;

/** A file of JSON objects, one to a line, that grows at its end and is read by position. */
final class LineFile implements AutoCloseable {
  private final Path path;
  // Not a FileChannel: an interrupt would close that, just when the partial report is due.
  private final RandomAccessFile file;
  private final boolean deleteOnClose;
  private long end;

  LineFile(Path path, RandomAccessFile file, boolean deleteOnClose) {
    this.path = path;
    this.file = file;
    this.deleteOnClose = deleteOnClose;
  }

  /** Starts the file anew. */
  static LineFile create(Path path) {
    try {
      AtomicFile.write(path, empty -> {});
      return new LineFile(path, new RandomAccessFile(path.toFile(), "rw"), false);
    } catch (IOException e) {
      throw IoErrors.cannot("write " + path, e);
    }
  }

  static LineFile temporary() {
    try {
      Path path = Files.createTempFile("isorun-results-", ".jsonl");
      RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw");
      // Where an open file can be deleted, not even a kill leaves it behind.
      return new LineFile(path, file, !path.toFile().delete());
    } catch (IOException e) {
      throw IoErrors.cannot("write a file in " + System.getProperty("java.io.tmpdir"), e);
    }
  }

  /** Where the next line will start. */
  long end() {
    return end;
  }

  /**
   * Appends names and values in turn, and returns the line's length. After a failure the file is as
   * it was before.
   */
  synchronized int append(Object... fields) {
    try {
      byte[] line = JsonOutput.line(fields);
      file.seek(end);
      file.write(line);
      end += line.length;
      return line.length;
    } catch (IOException e) {
      try {
        file.setLength(end);
      } catch (IOException alsoFailed) {
        e.addSuppressed(alsoFailed);
      }
      throw IoErrors.cannot("write " + path, e);
    }
  }

  synchronized <T> T read(long offset, int length, Class<T> type) {
    try {
      byte[] line = new byte[length];
      file.seek(offset);
      file.readFully(line);
      return JsonInput.MAPPER.readValue(line, type);
    } catch (IOException e) {
      throw IoErrors.cannot("read " + path, e);
    }
  }

  @Override
  public void close() {
    try {
      file.close();
      if (deleteOnClose) {
        Files.deleteIfExists(path);
      }
    } catch (IOException e) {
      throw IoErrors.cannot("close " + path, e);
    }
  }
}
