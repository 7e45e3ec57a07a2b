package dev.isorun.internal.cli;

import dev.isorun.internal.runner.command.Request;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import java.nio.file.Path;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/** {@code isorun run}. */
final class RunCommand extends RunnerCommand {
  private final PositionalParamSpec path =
      PositionalParamSpec.builder()
          .index("0")
          .arity("0..1")
          .type(Path.class)
          .paramLabel("PATH")
          .description(PATH_HELP)
          .build();

  RunCommand() {
    super(option -> true);
  }

  /**
   * In code, unlike the other commands. To read annotations the JVM has to generate classes, which
   * would delay every run.
   */
  CommandSpec spec() {
    CommandSpec spec = CommandSpec.wrapWithoutInspection(this).name("run").addPositional(path);
    spec.usageMessage().description("Run tests, each in a JVM of its own.");
    addOptionsTo(spec);
    return spec;
  }

  @Override
  Request request(Options options) {
    if (options.has(Option.BUILD_FACTS)) {
      Interrupts.atEndOfInput(invoker().cancellation());
    }
    return new Request.Run(path.getValue(), options);
  }
}
