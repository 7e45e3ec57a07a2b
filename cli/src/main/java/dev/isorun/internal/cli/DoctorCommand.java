package dev.isorun.internal.cli;

import dev.isorun.internal.runner.doctor.Doctor;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "doctor",
    description =
        "Show which JDKs, tools, native libraries and GPUs are here, and how to get the rest.")
final class DoctorCommand implements Callable<Integer> {
  @Mixin OutputOptions output = new OutputOptions();

  @Override
  public Integer call() {
    Doctor.examine(output.terminal(false));
    return ExitCode.OK;
  }
}
