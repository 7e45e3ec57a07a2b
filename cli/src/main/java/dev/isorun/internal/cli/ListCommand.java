package dev.isorun.internal.cli;

import dev.isorun.internal.runner.command.Request;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import java.nio.file.Path;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "list", description = "Show what run would fork, with each test's environment.")
final class ListCommand extends RunnerCommand {
  @Parameters(arity = "0..1", paramLabel = "PATH", description = PATH_HELP)
  @Nullable Path path;

  ListCommand() {
    super(option -> !option.has(Option.Trait.DEBUGS));
  }

  @Override
  Request request(Options options) {
    return new Request.ListTests(path, options);
  }

  /** It accepts all of run's options, so that one command line serves both. */
  @Override
  boolean hides(Option<?> option) {
    return TableOptions.FORKING
        .or(Set.of(Option.JSON, Option.SHARD, Option.DURATIONS)::contains)
        .negate()
        .test(option);
  }
}
