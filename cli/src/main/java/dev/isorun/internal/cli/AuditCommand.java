package dev.isorun.internal.cli;

import dev.isorun.internal.runner.command.Request;
import dev.isorun.internal.runner.config.Options;
import java.nio.file.Path;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "audit", description = "Find every test that depends on the order of a suite.")
final class AuditCommand extends RunnerCommand {
  @Parameters(arity = "0..1", paramLabel = "PATH", description = PATH_HELP)
  @Nullable Path path;

  @Option(
      names = "--rounds",
      paramLabel = "N",
      description = "Shuffled orders, beside forward and reverse. Default: 4.")
  int rounds = 4;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Of the shuffles. Default: a new one, which is printed.")
  long seed = new Random().nextInt(1_000_000);

  AuditCommand() {
    super(TableOptions.SEARCHING);
  }

  @Override
  Request request(Options options) {
    return new Request.Audit(path, rounds, seed, options);
  }
}
