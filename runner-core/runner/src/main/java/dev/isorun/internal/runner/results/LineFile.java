package dev.isorun.internal.runner.results;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import dev.isorun.internal.runner.support.IoErrors;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;

/** A file of JSON objects, one to a line, that grows at its end and is read by position. */
final class LineFile implements AutoCloseable {
  /** Writes the fields of one line. */
  interface Encoder {
    void write(JsonGenerator out) throws IOException;
  }

  /** Makes a value of one line. */
  interface Decoder<T> {
    T read(JsonFields line) throws IOException;
  }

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
      Path directory = path.toAbsolutePath().getParent();
      if (directory != null && !Files.isDirectory(directory)) {
        Files.createDirectories(directory);
      }
      Files.write(path, new byte[0]);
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

  /** Returns the line's length. After a failure the file is as it was before. */
  synchronized int append(Encoder fields) {
    try {
      ByteArrayOutputStream line = new ByteArrayOutputStream(1024);
      try (JsonGenerator out = ResultsCodec.generator(line)) {
        out.writeStartObject();
        fields.write(out);
        out.writeEndObject();
        out.writeRaw('\n');
      }
      file.seek(end);
      file.write(line.toByteArray());
      end += line.size();
      return line.size();
    } catch (IOException e) {
      try {
        file.setLength(end);
      } catch (IOException alsoFailed) {
        e.addSuppressed(alsoFailed);
      }
      throw IoErrors.cannot("write " + path, e);
    }
  }

  synchronized <T> T read(long offset, int length, Decoder<T> decoder) {
    try {
      byte[] line = new byte[length];
      file.seek(offset);
      file.readFully(line);
      try (JsonParser in = ResultsCodec.FACTORY.createParser(line)) {
        in.nextToken();
        return decoder.read(JsonFields.read(in));
      }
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
