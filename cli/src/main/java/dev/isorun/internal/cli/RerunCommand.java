package dev.isorun.internal.cli;

import dev.isorun.internal.runner.command.Request;
import dev.isorun.internal.runner.config.Options;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "rerun", description = "Run what did not pass last time, set up as it was then.")
final class RerunCommand extends RunnerCommand {

  @Parameters(arity = "0..1", paramLabel = "PATH", description = PATH_HELP)
  @Nullable Path path;

  @Option(names = "--results", paramLabel = "FILE", description = "Default: the last run's.")
  @Nullable Path results;

  RerunCommand() {
    super(option -> true);
  }

  @Override
  Request request(Options options) {
    return new Request.Rerun(path, results, options);
  }
}
