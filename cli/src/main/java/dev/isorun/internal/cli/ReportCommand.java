package dev.isorun.internal.cli;

import dev.isorun.internal.runner.results.Finding;
import dev.isorun.internal.runner.results.FindingsFile;
import dev.isorun.internal.runner.results.ResultsFile;
import dev.isorun.internal.runner.results.StoredResults;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "report", description = "Turn results into JUnit XML, HTML or Markdown.")
final class ReportCommand implements Callable<Integer> {
  @Parameters(
      arity = "0..1",
      paramLabel = "FILE",
      description = "A results file. Default: the last run's, even if it was killed.")
  @Nullable Path file;

  @Mixin ReportOptions reports = new ReportOptions();

  @Option(
      names = "--findings",
      paramLabel = "FILE",
      description = "Add the JSON of bisect or audit to the HTML and Markdown; repeatable.")
  List<Path> findingsFiles = new ArrayList<>();

  @Mixin StateOptions state = new StateOptions();

  @Override
  public Integer call() {
    reports.requireOne();
    Path source = state.results(file, Path.of(""));
    List<Path> inputs = new ArrayList<>(findingsFiles);
    inputs.add(source);
    reports.check(inputs);
    List<Finding> findings =
        findingsFiles.stream().flatMap(path -> FindingsFile.read(path).stream()).toList();
    try (StoredResults results = ResultsFile.open(source)) {
      reports.write(results, findings);
    }
    return ExitCode.OK;
  }
}
