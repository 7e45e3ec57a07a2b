package dev.isorun.internal.runner.workspace;

import dev.isorun.internal.runner.config.ColorChoice;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import dev.isorun.internal.runner.config.Program;
import dev.isorun.internal.runner.console.Terminal;
import dev.isorun.internal.runner.report.ReportTargets;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntPredicate;

/**
 * What the runner takes from the program around it. Forks and builds still inherit the variables of
 * this process, and relative paths start from its working directory.
 *
 * @param variables for colours, for GitHub's annotations, and for the values of secrets that
 *     results have masked
 * @param isTerminal whether stream 1 ({@code out}) or 2 ({@code err}) is an interactive terminal
 * @param tuningCases reads the file of {@code --cases}, whose format only the tuning suite knows
 */
public record RunEnvironment(
    PrintStream out,
    PrintStream err,
    Map<String, String> variables,
    IntPredicate isTerminal,
    Function<Path, List<Program>> tuningCases) {

  /** Where text for people goes: to {@code err}, if these options send a report to {@code out}. */
  public Terminal terminal(Options options) {
    return terminal(options, usesStdout(options));
  }

  boolean usesStdout(Options options) {
    return new ReportTargets(options, out).usesStdout();
  }

  private boolean understandsEscapes(int stream) {
    return isTerminal.test(stream) && !"dumb".equals(variables.get("TERM"));
  }

  Terminal terminal(Options options, boolean stdoutTaken) {
    boolean live = understandsEscapes(stdoutTaken ? 2 : 1);
    ColorChoice color = options.get(Option.COLOR, ColorChoice.AUTO);
    String noColor = variables.get("NO_COLOR");
    Terminal.Verbosity verbosity =
        options.isSet(Option.VERBOSE) ? Terminal.Verbosity.VERBOSE : Terminal.Verbosity.NORMAL;
    return new Terminal(
        stdoutTaken ? err : out,
        err,
        options.isSet(Option.QUIET) ? Terminal.Verbosity.QUIET : verbosity,
        new Terminal.Colors(
            color.isUsed(live, noColor), color.isUsed(understandsEscapes(2), noColor)),
        live);
  }
}
