package dev.isorun.internal.cli;

import dev.isorun.internal.runner.command.Request;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import java.io.File;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "inputs", description = "Show what tests have read, and what of that has changed.")
final class InputsCommand extends RunnerCommand {
  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "ID",
      description = "The test. Default: count the readers of each variable and property.")
  @Nullable String id;

  @Parameters(index = "1", arity = "0..1", paramLabel = "PATH", description = PATH_HELP)
  @Nullable Path path;

  InputsCommand() {
    super(TableOptions.FORKING.or(option -> option == Option.RECORDS));
  }

  @Override
  Request request(Options options) {
    // No id is the name of a directory.
    return path == null && id != null && new File(id).isDirectory()
        ? new Request.Inputs(Path.of(id), null, options)
        : new Request.Inputs(path, id, options);
  }
}
