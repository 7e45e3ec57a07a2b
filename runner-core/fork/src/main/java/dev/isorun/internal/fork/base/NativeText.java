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
    // Windows passes all three in Unicode.
    return WindowsCommands.APPLY ? text : checkForJava(text, what);
  }

  /** As {@link #check}, for an argument of {@code java}, which on Windows too reads only bytes. */
  public static String checkForJava(String text, String what) {
    if (!canEncode(text)) {
      throw unencodable(what);
    }
    return text;
  }

  /** False for what passes {@link #check}, and would still reach {@code java} as question marks. */
  public static boolean isReadByJava(String text) {
    return !WindowsCommands.APPLY || canEncode(text);
  }

  private static boolean canEncode(String text) {
    // Up to Java 17, processes are started in the default charset.
    return text.chars().allMatch(c -> c < 128)
        || (CHARSET.newEncoder().canEncode(text)
            && (Runtime.version().feature() > 17
                || Charset.defaultCharset().newEncoder().canEncode(text)));
  }

  public static UsageException unencodable(String what) {
    return new UsageException(
        "%s holds characters that this locale's encoding (%s) does not have: %s"
            .formatted(
                what,
                CHARSET,
                WindowsCommands.APPLY
                    ? "turn on UTF-8 in Windows' setting for the system locale"
                    : "run isorun with LC_ALL=C.UTF-8"));
  }
}
