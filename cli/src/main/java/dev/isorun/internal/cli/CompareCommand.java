package dev.isorun.internal.cli;

import dev.isorun.internal.runner.command.Request;
import dev.isorun.internal.runner.config.Options;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "compare",
    description = "Check results against the JUnit XML of the build's own run.")
final class CompareCommand extends RunnerCommand {
  @Parameters(index = "0", paramLabel = "RESULTS", description = "Such as .isorun/results.json.")
  Path results = Path.of("");

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "REPORTS",
      description = "JUnit XML files, or directories with TEST-*.xml anywhere beneath them.")
  List<Path> reports = new ArrayList<>();

  CompareCommand() {
    super(option -> false);
  }

  @Override
  Request request(Options options) {
    return new Request.Compare(results, reports, options);
  }
}
