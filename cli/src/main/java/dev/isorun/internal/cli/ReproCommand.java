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

@Command(name = "repro", description = "Run one test as it was recorded, with live output.")
final class ReproCommand extends RunnerCommand {

  @Parameters(index = "0", paramLabel = "ID", description = "The test.")
  String id = "";

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "PATH",
      description = "The project. Default: the recorded one, else the current directory.")
  @Nullable Path path;

  @CommandLine.Option(
      names = "--after",
      paramLabel = "ID",
      description = "Run this first, in the same JVM. Several run in the order given.")
  List<String> after = new ArrayList<>();

  @CommandLine.Option(
      names = "--after-recorded",
      description = "First run what came before it in its recorded JVM.")
  boolean afterRecorded;

  @CommandLine.Option(
      names = "--results",
      paramLabel = "FILE",
      description = "Default: the last run's, if there was one.")
  @Nullable Path results;

  @CommandLine.Option(
      names = "--print",
      description = "Print the plain java command instead of running it.")
  boolean print;

  ReproCommand() {
    super(TableOptions.FORKING.or(option -> option.has(Option.Trait.DEBUGS)));
  }

  @Override
  Request request(Options options) {
    return new Request.Repro(path, results, id, after, afterRecorded, print, options);
  }
}
