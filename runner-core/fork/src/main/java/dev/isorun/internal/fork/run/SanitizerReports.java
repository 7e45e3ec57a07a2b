package dev.isorun.internal.fork.run;

import dev.isorun.internal.fork.model.LogSlice;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds what a sanitizer has reported in a test's output. By default UBSan lets the process go on,
 * and an error in a child never reaches the exit code, so such a test can pass.
 */
public final class SanitizerReports {
  private static final int MOST_REPORTS = 3;
  private static final int PIECE_BYTES = 64 * 1024;
  private static final int LONGEST_LINE = 300;

  /** UBSan's only line, or the first of any other sanitizer. */
  private static final Pattern OPENING =
      Pattern.compile(
          "(?<![^\\s=])\\S{1,200}(?::\\d+|\\)|<unknown>): runtime error: .*|(?<=(?:ERROR|WARNING): )\\w+Sanitizer: .*");

  private SanitizerReports() {}

  /** A warning for each of the first few reports. */
  public static List<String> in(LogSlice log) {
    return log.pieces(PIECE_BYTES)
        .filter(piece -> piece.contains("Sanitizer: ") || piece.contains(": runtime error: "))
        .flatMap(String::lines)
        .map(OPENING::matcher)
        .filter(Matcher::find)
        .map(found -> found.group().replaceFirst("( on (unknown )?address 0x| \\(pid=).*", ""))
        .map(text -> text.substring(0, Math.min(text.length(), LONGEST_LINE)))
        .distinct()
        .limit(MOST_REPORTS)
        .map("a sanitizer's report is in its output: "::concat)
        .toList();
  }
}
