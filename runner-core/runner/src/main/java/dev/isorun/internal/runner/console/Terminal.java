package dev.isorun.internal.runner.console;

import dev.isorun.internal.runner.support.Escapes;
import dev.isorun.internal.runner.support.Log;
import java.io.PrintStream;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The two output streams, with colours and one live line at the bottom. Thread-safe. */
public final class Terminal implements Log {
  /** How much is said. */
  public enum Verbosity {
    QUIET,
    NORMAL,
    VERBOSE
  }

  /** The colours in use, by their ANSI codes. */
  public enum Style {
    BOLD("1"),
    FAINT("2"),
    RED("1;31"),
    GREEN("32"),
    YELLOW("33");

    private final String code;

    Style(String code) {
      this.code = code;
    }
  }

  /** Which of the two streams get colours. */
  public record Colors(boolean out, boolean err) {}

  /** An id's own escaped backslash, or a control character as it is shown. */
  private static final Pattern ESCAPE = Pattern.compile("\\\\(\\\\|n|u00(?:[0189]\\p{XDigit}|7F))");

  private final PrintStream out;
  private final PrintStream err;
  private final Verbosity verbosity;
  private final Colors colors;
  private final boolean live;
  private final Set<String> warned = new HashSet<>();
  private String status = "";

  /** {@code live} says that {@code out} is a terminal, where a line can be rewritten. */
  public Terminal(
      PrintStream out, PrintStream err, Verbosity verbosity, Colors colors, boolean live) {
    this.out = out;
    this.err = err;
    this.verbosity = verbosity;
    this.colors = colors;
    this.live = live && verbosity != Verbosity.QUIET;
  }

  public Verbosity verbosity() {
    return verbosity;
  }

  public boolean isLive() {
    return live;
  }

  public String paint(Style style, String text) {
    return paint(colors.out(), style, text);
  }

  private static String paint(boolean color, Style style, String text) {
    return color ? "\033[" + style.code + "m" + text + "\033[0m" : text;
  }

  /** Shows control characters as escapes, so that a test's text cannot drive the terminal. */
  public static String printable(String text) {
    return Escapes.of(text.replace("\n", "\\n"), c -> Character.isISOControl(c) && c != '\t');
  }

  /**
   * The id that {@link #printable} showed as this text, so that a printed command can be pasted.
   */
  public static String idShownAs(String text) {
    return ESCAPE
        .matcher(text)
        .replaceAll(
            found -> {
              String escape = found.group(1);
              if (escape.length() > 1) {
                return Character.toString(Integer.parseInt(escape.substring(1), 16));
              }
              return escape.equals("n") ? "\n" : "$0";
            });
  }

  public void println(String line) {
    print(out, line);
  }

  /** Replaces the live line; empty removes it. Does nothing where there is no terminal. */
  public synchronized void status(String line) {
    if (live) {
      status = line;
      drawStatus();
    }
  }

  /** Something that the user has to act on, which {@code -q} does not hide. */
  public void notice(String message) {
    print(err, message);
  }

  public void error(String message) {
    status("");
    print(err, paint(colors.err(), Style.RED, "error:") + " " + message);
  }

  /** As {@link #error}, for lines that may quote a test's or a build's own text. */
  public void quotedError(String lines) {
    error(lines.lines().map(Terminal::printable).collect(Collectors.joining("\n")));
  }

  @Override
  public synchronized void warn(String message) {
    if (warned.add(message)) {
      print(err, paint(colors.err(), Style.YELLOW, "warning:") + " " + message);
    }
  }

  @Override
  public void info(String message) {
    if (verbosity != Verbosity.QUIET) {
      print(err, message);
    }
  }

  @Override
  public void debug(String message) {
    if (verbosity == Verbosity.VERBOSE) {
      print(err, paint(colors.err(), Style.FAINT, message));
    }
  }

  private synchronized void print(PrintStream stream, String line) {
    if (!status.isEmpty()) {
      out.print("\r\033[K");
      out.flush();
    }
    stream.println(line);
    stream.flush();
    if (!status.isEmpty()) {
      drawStatus();
    }
  }

  /** With wrapping off, so that a long line stays one line at any width. */
  private void drawStatus() {
    out.print("\r\033[K\033[?7l" + status + "\033[?7h");
    out.flush();
  }
}
