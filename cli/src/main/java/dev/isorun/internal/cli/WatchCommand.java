package dev.isorun.internal.cli;

import dev.isorun.internal.runner.command.Request;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "watch", description = "Run the affected tests after each save.")
final class WatchCommand extends RunnerCommand {
  @Parameters(arity = "0..1", paramLabel = "PATH", description = PATH_HELP)
  @Nullable Path path;

  WatchCommand() {
    super(option -> option != Option.BUILD_FACTS && option != Option.AFFECTED);
  }

  @Override
  Request request(Options options) {
    return new Request.Watch(path, System.in, options);
  }
}
