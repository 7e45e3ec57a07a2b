package dev.isorun.internal.cli;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * isorun(1) in roff. Picocli's own generator writes AsciiDoc, which would need a converter in the
 * build.
 */
final class ManPage {
  private static final List<Map.Entry<String, String>> VARIABLES =
      List.of(
          Map.entry(
              "JAVA_HOME",
              "The JDK for isorun, the build and the tests. Default: java on the PATH."),
          Map.entry(
              "ISORUN_JAVA_HOME", "The JDK for isorun alone, where that one is older than 17."),
          Map.entry("ISORUN_OPTS", "Arguments for isorun's own JVM."),
          Map.entry("ISORUN_CACHE_DIR", "For what all projects share. Default: ~/.cache/isorun."));

  private final List<String> lines = new ArrayList<>();

  private ManPage() {}

  static String of(CommandSpec isorun) {
    ManPage page = new ManPage();
    page.write(isorun);
    return String.join("\n", page.lines) + "\n";
  }

  private void write(CommandSpec isorun) {
    lines.add(".TH ISORUN 1 \"\" \"" + escape(isorun.version()[0]) + "\"");
    lines.addAll(List.of(".nh", ".ad l", ".SH NAME"));
    lines.add("isorun \\- " + escape(String.join(" ", isorun.usageMessage().description())));
    lines.addAll(List.of(".SH SYNOPSIS", synopsis(isorun) + " \\fICOMMAND\\fR"));
    lines.add(".SH OPTIONS");
    isorun.options().forEach(this::argument);
    lines.add(".SH COMMANDS");
    Set<String> known = new HashSet<>();
    isorun.options().forEach(option -> known.add(identity(option)));
    isorun.subcommands().values().forEach(command -> command(command.getCommandSpec(), known));
    lines.add(".SH EXIT STATUS");
    isorun.usageMessage().exitCodeList().forEach((code, text) -> item(bold(code.strip()), text));
    lines.add(".SH ENVIRONMENT");
    VARIABLES.forEach(variable -> item(bold(variable.getKey()), variable.getValue()));
    lines.addAll(List.of(".SH SEE ALSO", "The manual, in share/doc/isorun of the installation."));
  }

  /** An option that an earlier section has described is listed by name only. */
  private void command(CommandSpec command, Set<String> known) {
    lines.addAll(List.of(".SS " + escape(command.name()), synopsis(command), ".PP"));
    text(String.join(" ", command.usageMessage().description()));
    command.positionalParameters().forEach(this::argument);
    List<String> repeated = new ArrayList<>();
    for (OptionSpec option : command.options()) {
      if (option.hidden() || option.usageHelp()) {
        continue;
      }
      if (known.add(identity(option))) {
        argument(option);
      } else {
        repeated.add(bold(option.longestName()));
      }
    }
    if (!repeated.isEmpty()) {
      lines.addAll(List.of(".PP", "As above: " + String.join(", ", repeated) + "."));
    }
  }

  private static String identity(OptionSpec option) {
    return option.longestName() + Arrays.toString(option.description());
  }

  private static String synopsis(CommandSpec command) {
    StringBuilder synopsis =
        new StringBuilder(bold(command.qualifiedName()) + " [\\fIOPTIONS\\fR]");
    for (ArgSpec parameter : command.positionalParameters()) {
      String label = italic(parameter.paramLabel()) + (parameter.isMultiValue() ? "..." : "");
      synopsis.append(parameter.arity().min() == 0 ? " [" + label + "]" : " " + label);
    }
    return synopsis.toString();
  }

  private void argument(ArgSpec argument) {
    String term = italic(argument.paramLabel());
    if (argument instanceof OptionSpec option) {
      String value = option.arity().min() == 0 ? "[=" + term + "]" : " " + term;
      term =
          Arrays.stream(option.names()).map(ManPage::bold).collect(Collectors.joining(", "))
              + (option.arity().max() == 0 ? "" : value);
    }
    item(term, String.join(" ", argument.description()));
  }

  private void item(String term, String description) {
    lines.addAll(List.of(".TP", term));
    text(description);
  }

  /** The empty escape in front keeps a leading dot or quote from being read as a request. */
  private void text(String description) {
    description.replace("%n", "\n").lines().forEach(line -> lines.add("\\&" + escape(line)));
  }

  private static String bold(String text) {
    return "\\fB" + escape(text) + "\\fR";
  }

  private static String italic(String text) {
    return "\\fI" + escape(text) + "\\fR";
  }

  private static String escape(String text) {
    return text.replace("\\", "\\e").replace("-", "\\-").replace("~", "\\(ti");
  }
}
