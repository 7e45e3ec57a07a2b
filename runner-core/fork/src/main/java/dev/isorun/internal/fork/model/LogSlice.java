package dev.isorun.internal.fork.model;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.stream.Stream;

/** A byte range of a log file. Its text stays on disk until it is read. */
public record LogSlice(Path file, long from, long to) {
  /** How much of a slice's start, and again of its end, is kept for reports. */
  public static final int KEPT_BYTES = 64 * 1024;

  public static final long LOG_LIMIT = 256L << 20;

  /** All that the file holds now; nothing if it is missing. */
  public static LogSlice of(Path file) {
    return new LogSlice(file, 0, file.toFile().length());
  }

  /**
   * The first and last {@code keep} bytes as text, with a mark for what lies between. Bytes that
   * are not UTF-8 appear as {@code \xNN}.
   */
  public String read(int keep) {
    if (to <= from) {
      return "";
    }
    try (RandomAccessFile in = new RandomAccessFile(file.toFile(), "r")) {
      long omitted = to - from - 2L * keep;
      return omitted <= 0
          ? decode(bytes(in, from, (int) (to - from)))
          : decode(bytes(in, from, keep)) + cut(omitted) + decode(bytes(in, to - keep, keep));
    } catch (EOFException e) {
      return "[the output is lost: its log was emptied, as by a write to /dev/stdout]\n";
    } catch (IOException e) {
      return "[the output is lost: " + e.getMessage() + "]\n";
    }
  }

  /** All of its text, in pieces of at most {@code size} bytes that end with a line if they can. */
  public Stream<String> pieces(int size) {
    return Stream.iterate(
            pieceAt(from, size), piece -> piece.from < to, piece -> pieceAt(piece.to, size))
        .map(piece -> piece.read(size));
  }

  private LogSlice pieceAt(long start, int size) {
    if (to - start <= size) {
      return new LogSlice(file, start, to);
    }
    try (RandomAccessFile in = new RandomAccessFile(file.toFile(), "r")) {
      int lines = new String(bytes(in, start, size), ISO_8859_1).lastIndexOf('\n') + 1;
      return new LogSlice(file, start, start + (lines == 0 ? size : lines));
    } catch (IOException e) {
      // Reading the rest says why it is lost.
      return new LogSlice(file, start, to);
    }
  }

  /** Cuts a finished log down to its start and its end. */
  public static void trimLog(Path log) {
    long length = log.toFile().length();
    if (length <= LOG_LIMIT) {
      return;
    }
    try (RandomAccessFile file = new RandomAccessFile(log.toFile(), "rw")) {
      byte[] tail = bytes(file, length - KEPT_BYTES, KEPT_BYTES);
      long head = LOG_LIMIT - 2L * KEPT_BYTES;
      file.setLength(head);
      file.seek(head);
      file.write(cut(length - head - KEPT_BYTES).getBytes(UTF_8));
      file.write(tail);
    } catch (IOException e) {
      // The log stays long until its run is pruned.
    }
  }

  private static String cut(long omitted) {
    return "\n[... " + omitted + " bytes omitted ...]\n";
  }

  private static byte[] bytes(RandomAccessFile in, long position, int count) throws IOException {
    byte[] bytes = new byte[count];
    in.seek(position);
    in.readFully(bytes);
    return bytes;
  }

  static String decode(byte[] bytes) {
    CharsetDecoder decoder = UTF_8.newDecoder();
    ByteBuffer in = ByteBuffer.wrap(bytes);
    CharBuffer out = CharBuffer.allocate(bytes.length * 4);
    while (decoder.decode(in, out, true).isError()) {
      out.put("\\x").put(HexFormat.of().toHexDigits(in.get()));
    }
    return out.flip().toString();
  }
}
