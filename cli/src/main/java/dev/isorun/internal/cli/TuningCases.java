package dev.isorun.internal.cli;

import dev.isorun.internal.runner.config.Program;
import dev.isorun.internal.runner.config.Settings;
import dev.isorun.internal.suites.tuning.CaseFile;
import dev.isorun.internal.suites.tuning.CaseMain;
import dev.isorun.internal.suites.tuning.TuningCase;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** {@code isorun tune --cases}: a run in which each case of a file is a program. */
final class TuningCases {
  static final String OPTION = "--cases";

  private TuningCases() {}

  /**
   * Rewrites {@code tune --cases} to {@code run --cases}. Returns other command lines unchanged.
   */
  static String[] asRun(String... args) {
    if (args.length == 0
        || !args[0].equals("tune")
        || Arrays.stream(args)
            .noneMatch(arg -> arg.equals(OPTION) || arg.startsWith(OPTION + "="))) {
      return args;
    }
    List<String> run = new ArrayList<>(List.of("run"));
    for (int i = 1; i < args.length; i++) {
      run.add(args[i]);
      // For tune, the file is optional.
      if (args[i].equals("--json") && (i + 1 == args.length || args[i + 1].matches("-.+"))) {
        run.add("-");
      }
    }
    return run.toArray(String[]::new);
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
              Settings.ofEnv(each.processEnv(System.getenv()))));
    }
    return programs;
  }
}
