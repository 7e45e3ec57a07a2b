package dev.isorun.internal.fork.base;

import java.nio.charset.Charset;

/**
 * Checks that the locale can encode paths, arguments and variables. The JVM would silently write
 * "?".
 */
public final class NativeText {
  /** The encoding of paths and arguments. */
  public static final Charset CHARSET =
      Charset.forName(System.getProperty("sun.jnu.encoding", "UTF-8"));

  private NativeText() {}

  /**
   * Returns the text if a child process can be given it unchanged.
   *
   * @throws UsageException naming {@code what} and the fix otherwise
   */
  public static String check(String text, String what) {
    if (text.indexOf(0) >= 0) {
      throw new UsageException(what + " holds a NUL character, which no process can be given");
    }
    if (text.chars().allMatch(c -> c < 128)) {
      return text;
    }
    // Up to Java 17, processes are started in the default charset.
    boolean encodable =
        CHARSET.newEncoder().canEncode(text)
            && (Runtime.version().feature() > 17
                || Charset.defaultCharset().newEncoder().canEncode(text));
    if (!encodable) {
      throw unencodable(what);
    }
    return text;
  }

  public static UsageException unencodable(String what) {
    return new UsageException(
        "%s holds characters that this locale's encoding (%s) does not have: run isorun with LC_ALL=C.UTF-8"
            .formatted(what, CHARSET));
  }
}
