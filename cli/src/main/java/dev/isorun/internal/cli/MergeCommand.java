package dev.isorun.internal.cli;

import dev.isorun.internal.runner.command.Request;
import dev.isorun.internal.runner.config.Options;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "merge", description = "Join the results of shards.")
final class MergeCommand extends RunnerCommand {
  @Parameters(arity = "1..*", paramLabel = "FILE", description = "The results of every shard.")
  List<Path> shards = new ArrayList<>();

  MergeCommand() {
    super(TableOptions.REPORTS);
  }

  @Override
  Request request(Options options) {
    return new Request.Merge(shards, options);
  }
}
