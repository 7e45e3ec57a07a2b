package dev.isorun.internal.cli;

import dev.isorun.internal.runner.config.Program;
import dev.isorun.internal.runner.config.Settings;
import dev.isorun.internal.runner.support.Inherited;
import dev.isorun.internal.suites.tuning.CaseFile;
import dev.isorun.internal.suites.tuning.CaseMain;
import dev.isorun.internal.suites.tuning.TuningCase;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** {@code isorun tune --cases}: a run in which each case of a file is a program. */
final class TuningCases {
  static final String OPTION = "--cases";

  private TuningCases() {}

  static boolean areNamedIn(String... args) {
    return Arrays.stream(args).anyMatch(arg -> arg.equals(OPTION) || arg.startsWith(OPTION + "="));
  }

  /** The command {@code run} under the name of {@code tune}, whose {@code --json} needs no file. */
  static CommandSpec command() {
    CommandSpec spec = new RunCommand().spec().name("tune");
    OptionSpec json = spec.findOption("--json");
    return spec.remove(json).addOption(json.toBuilder().arity("0..1").fallbackValue("-").build());
  }

  static List<Program> programs(Path file) {
    List<Program> programs = new ArrayList<>();
    for (TuningCase each : CaseFile.read(file)) {
      programs.add(
          new Program(
              each.name(),
              CaseMain.class.getName(),
              List.of(file.toAbsolutePath().toString(), each.name()),
              null,
              null,
              Settings.ofEnv(each.processEnv(Inherited.variables()))));
    }
    return programs;
  }
}
