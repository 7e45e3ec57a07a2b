package dev.isorun.internal.cli;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.runner.console.Terminal;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How much is printed, and how. */
final class OutputOptions {
  enum Color {
    AUTO,
    ALWAYS,
    NEVER;

    boolean isUsed(boolean tty, @Nullable String noColor) {
      return this == ALWAYS || (this == AUTO && tty && requireNonNullElse(noColor, "").isEmpty());
    }
  }

  @Option(
      names = {"-v", "--verbose"},
      description = "Also show passing tests' output, whole traces and isorun's decisions.")
  boolean verbose;

  @Option(
      names = {"-q", "--quiet"},
      description = "Show only failures, warnings and the summary.")
  boolean quiet;

  @Option(
      names = "--color",
      paramLabel = "WHEN",
      arity = "0..1",
      fallbackValue = "always",
      description = "auto, always or never. With auto, NO_COLOR is respected.")
  Color color = Color.AUTO;

  /** {@code stdoutIsData} sends what is meant for people to stderr. */
  Terminal terminal(boolean stdoutIsData) {
    boolean tty = Terminal.isTty(stdoutIsData ? 2 : 1);
    String noColor = System.getenv("NO_COLOR");
    Terminal.Verbosity verbosity = verbose ? Terminal.Verbosity.VERBOSE : Terminal.Verbosity.NORMAL;
    return new Terminal(
        stdoutIsData ? System.err : System.out,
        System.err,
        quiet ? Terminal.Verbosity.QUIET : verbosity,
        new Terminal.Colors(color.isUsed(tty, noColor), color.isUsed(Terminal.isTty(2), noColor)),
        tty);
  }
}
