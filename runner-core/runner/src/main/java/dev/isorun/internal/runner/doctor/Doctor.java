package dev.isorun.internal.runner.doctor;

import dev.isorun.internal.runner.console.Terminal;
import java.util.List;
import java.util.Locale;

/** Prints all checks, each section as soon as it is known. */
public final class Doctor {
  private static final int STATE_WIDTH = 9;
  private static final int NAME_WIDTH = 20;

  private Doctor() {}

  public static void examine(Terminal terminal) {
    print(terminal, "JDKs (choose the forks' with --java)", JdkChecks.all());
    print(terminal, "\nForks side by side", List.of(RecorderCheck.run()));
    print(terminal, "\nCloning", CloningChecks.all());
    print(terminal, "\nFast start", FastStartChecks.all());
    print(
        terminal,
        "\nBuild tools",
        ProgramCheck.BUILD_TOOLS.stream().map(ProgramCheck::run).toList());
    print(terminal, "\nLaunchers", LauncherChecks.all());
    print(terminal, "\nNative libraries and GPUs (for --suite transport)", NativeChecks.all());
  }

  private static void print(Terminal terminal, String heading, List<Check> checks) {
    terminal.println(terminal.paint(Terminal.Style.BOLD, heading));
    for (Check check : checks) {
      Terminal.Style style =
          switch (check.state()) {
            case FOUND -> Terminal.Style.GREEN;
            case MISSING -> Terminal.Style.YELLOW;
            case PROBLEM -> Terminal.Style.RED;
          };
      terminal.println(
          "  "
              + terminal.paint(
                  style, pad(check.state().name().toLowerCase(Locale.ROOT), STATE_WIDTH))
              + Terminal.printable(pad(check.name(), NAME_WIDTH) + check.summary()));
      for (String note : check.notes()) {
        terminal.println(" ".repeat(2 + STATE_WIDTH + NAME_WIDTH) + Terminal.printable(note));
      }
    }
  }

  private static String pad(String text, int width) {
    return text + " ".repeat(Math.max(1, width - text.length()));
  }
}
