package dev.isorun.internal.cli;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.doctor.Doctor;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "doctor",
    description =
        "Show which JDKs, tools, native libraries and GPUs are here, and how to get the rest.")
final class DoctorCommand implements Callable<Integer> {
  private @Nullable CommandSpec command;

  @Spec
  void addOptionsTo(CommandSpec spec) {
    command = spec;
    TableOptions.addTo(spec, option -> option.group == Option.Group.TERMINAL, option -> false);
  }

  @Override
  public Integer call() {
    CommandSpec spec = requireNonNull(command);
    Doctor.examine(Invoker.of(spec).environment().terminal(TableOptions.given(spec)));
    return ExitCode.OK;
  }
}
