package dev.isorun.internal.cli;

import dev.isorun.internal.runner.command.Request;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "report", description = "Turn results into JUnit XML, HTML or Markdown.")
final class ReportCommand extends RunnerCommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "FILE",
      description = "A results file. Default: the last run's, even if it was killed.")
  @Nullable Path file;

  @CommandLine.Option(
      names = "--findings",
      paramLabel = "FILE",
      description = "Add the JSON of bisect or audit to the HTML and Markdown; repeatable.")
  List<Path> findingsFiles = new ArrayList<>();

  ReportCommand() {
    super(TableOptions.REPORTS.or(Option.STATE_DIR::equals));
  }

  @Override
  Request request(Options options) {
    return new Request.Report(file, findingsFiles, options);
  }
}
