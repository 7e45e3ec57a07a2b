package dev.isorun.internal.runner.report;

import dev.isorun.internal.runner.support.Escapes;

/** Makes text from tests fit to stand in a report. */
final class ReportText {

  private ReportText() {}

  /** Writes what XML forbids or a terminal would obey as a Java escape. Tabs and breaks stay. */
  static String visible(String text) {
    return Escapes.of(
        text, c -> (Character.isISOControl(c) && "\t\n\r".indexOf(c) < 0) || c >= 0xFFFE);
  }

  /** As {@link #visible}, with tabs and line breaks as escapes too. */
  static String oneLine(String text) {
    return visible(text).replace("\n", "\\n").replace("\r", "\\r").replace("\t", "\\t");
  }

  /** For the content of an XML or HTML element. */
  static String markup(String text) {
    return visible(text)
        .replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\r", "&#13;");
  }

  /** For a double-quoted attribute, where a parser would turn line breaks into spaces. */
  static String attribute(String text) {
    return markup(text).replace("\"", "&quot;").replace("\n", "&#10;").replace("\t", "&#9;");
  }

  /** Keeps about {@code limit} characters, from the start and the end, and marks the cut. */
  static String clip(String text, int limit) {
    if (text.length() <= limit) {
      return text;
    }
    int head = boundary(text, limit / 2);
    int tail = boundary(text, text.length() - limit / 2);
    return text.substring(0, head)
        + "\n[... "
        + (tail - head)
        + " characters left out ...]\n"
        + text.substring(tail);
  }

  /** Keeps at most {@code limit} characters, the last of them a mark if some are cut. */
  static String shorten(String text, int limit) {
    return text.length() <= limit
        ? text
        : text.substring(0, boundary(text, Math.max(0, limit - 3))) + "...";
  }

  /** As {@link #shorten}, but keeps the end. */
  static String tail(String text, int limit) {
    return text.length() <= limit
        ? text
        : "..." + text.substring(boundary(text, text.length() - limit + 3));
  }

  private static int boundary(String text, int index) {
    boolean inPair =
        index > 0 && index < text.length() && Character.isLowSurrogate(text.charAt(index));
    return inPair ? index - 1 : index;
  }
}
