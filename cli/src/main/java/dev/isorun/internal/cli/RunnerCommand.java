package dev.isorun.internal.cli;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.runner.Runner;
import dev.isorun.internal.runner.command.Request;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command that turns its arguments into a {@link Request} for the runner. */
abstract class RunnerCommand implements Callable<Integer> {
  static final String PATH_HELP =
      "A Maven or Gradle project, or a CMake build. Default: the current directory.";

  private final Predicate<Option<?>> taken;
  private @Nullable CommandSpec command;

  /** {@code taken} picks the command's options from the runner's table. */
  RunnerCommand(Predicate<Option<?>> taken) {
    this.taken = taken;
  }

  abstract Request request(Options options);

  /** Whether help leaves out an option that the command accepts. */
  boolean hides(Option<?> option) {
    return false;
  }

  /** For an annotated command, Picocli calls this when it has read the annotations. */
  @Spec
  final void addOptionsTo(CommandSpec spec) {
    command = spec;
    TableOptions.addTo(spec, taken, this::hides);
  }

  final Invoker invoker() {
    return Invoker.of(requireNonNull(command));
  }

  @Override
  public final Integer call() {
    Request request = request(TableOptions.given(requireNonNull(command)));
    try (Runner runner = new Runner()) {
      return ExitCode.of(
          runner.run(request, invoker().environment(), List.of(), invoker().cancellation()));
    }
  }
}
