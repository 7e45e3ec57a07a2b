package dev.isorun.internal.runner.config;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.support.IoErrors;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads a small file that a person wrote, however their editor saved it. */
final class TextFile {
  private static final int MAX_BYTES = 4 << 20;
  private static final String BYTE_ORDER_MARK = "\uFEFF";

  private TextFile() {}

  /** The text, with no byte order mark, and with every line ending in a line feed. */
  static String read(Path file) {
    byte[] bytes;
    try (InputStream in = Files.newInputStream(file)) {
      bytes = in.readNBytes(MAX_BYTES + 1);
    } catch (IOException e) {
      throw new UsageException("cannot read " + file + ": " + IoErrors.reason(e));
    }
    if (bytes.length > MAX_BYTES) {
      throw new UsageException(file + " is over the limit of 4 MiB: is it the right file?");
    }
    CharBuffer chars = CharBuffer.allocate(bytes.length);
    boolean malformed =
        charsetOf(bytes).newDecoder().decode(ByteBuffer.wrap(bytes), chars, true).isError();
    String text = chars.flip().toString().replace("\r\n", "\n").replace('\r', '\n');
    if (malformed) {
      long line = 1 + text.chars().filter(c -> c == '\n').count();
      throw new UsageException(file + ":" + line + ": this is not UTF-8: save the file as UTF-8");
    }
    return text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
  }

  // Windows PowerShell's redirection writes UTF-16 with a byte order mark.
  private static Charset charsetOf(byte[] bytes) {
    int mark = bytes.length < 2 ? 0 : Short.toUnsignedInt(ByteBuffer.wrap(bytes).getShort());
    return mark == 0xFEFF || mark == 0xFFFE ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8;
  }
}
