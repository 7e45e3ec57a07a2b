package dev.isorun.internal.cli;

import dev.isorun.internal.runner.Request;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "run", description = "Run tests, each in a JVM of its own.")
final class RunCommand extends RunnerCommand {

  @Parameters(arity = "0..1", paramLabel = "PATH", description = PATH_HELP)
  @Nullable Path path;

  RunCommand() {
    super(option -> true);
  }

  @Override
  Request request(Options options) {
    if (options.has(Option.BUILD_FACTS)) {
      Interrupts.atEndOfInput();
    }
    return new Request.Run(path, options);
  }
}
