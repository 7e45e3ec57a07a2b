package dev.isorun.internal.cli;

import dev.isorun.internal.runner.command.Request;
import dev.isorun.internal.runner.config.Options;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "bisect", description = "Find the tests, and the state, that break a test.")
final class BisectCommand extends RunnerCommand {
  @Parameters(index = "0", paramLabel = "ID", description = "The test that fails in some orders.")
  String id = "";

  @Parameters(index = "1", arity = "0..1", paramLabel = "PATH", description = PATH_HELP)
  @Nullable Path path;

  @Option(
      names = "--from",
      paramLabel = "FILE_OR_DIR",
      description =
          "Start from the order of another run: its surefire-reports, Maven log or results.")
  List<Path> from = new ArrayList<>();

  BisectCommand() {
    super(TableOptions.SEARCHING);
  }

  @Override
  Request request(Options options) {
    return new Request.Bisect(path, id, from, options);
  }
}
