package dev.isorun.internal.fork.base;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The shells for which isorun can write a command, so that a program gets exactly its words. */
public enum Shell {
  POSIX,
  /** Windows' cmd.exe, at its prompt or after {@code /c}. */
  CMD,
  POWERSHELL;

  private static final Pattern PLAIN_IN_CMD = Pattern.compile("[A-Za-z0-9_@+=:,./\\\\-]+");

  /** PowerShell splits a word such as {@code -Da.b} at the dot. */
  private static final Pattern PLAIN_IN_POWERSHELL =
      Pattern.compile("\\w[\\w+=:./\\\\-]*|-[\\w-]*");

  public String join(List<String> words) {
    return words.stream().map(this::quote).collect(Collectors.joining(" "));
  }

  public String quote(String word) {
    return switch (this) {
      case POSIX -> ShellWords.quote(word);
      // Only outside quotes can a caret keep cmd from taking %NAME% for a variable.
      case CMD ->
          PLAIN_IN_CMD.matcher(word).matches()
              ? word
              : Arrays.stream(word.split("%", -1))
                  .map(Shell::quoteForWindows)
                  .collect(Collectors.joining("^%"));
      case POWERSHELL ->
          PLAIN_IN_POWERSHELL.matcher(word).matches()
              ? word
              : "'" + word.replaceAll("['\u2018-\u201b]", "$0$0") + "'";
    };
  }

  /**
   * Quotes as a Windows program reads its command line: backslashes count double before a quote
   * mark. An inner mark is doubled and not escaped, which leaves cmd inside the quotes too.
   */
  public static String quoteForWindows(String word) {
    return '"' + word.replaceAll("(\\\\+)(?=\"|\\z)", "$1$1").replace("\"", "\"\"") + '"';
  }
}
