package dev.isorun.internal.cli;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.launch.LaunchChoice;
import dev.isorun.internal.fork.launch.ResourcePool;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What there is for tests to run on. */
final class ResourceOptions {
  @Option(
      names = "--launcher",
      paramLabel = "NAME",
      description = "What starts ranks: local (the default), mpi or slurm.")
  @Nullable String launcher;

  @Option(
      names = "--launcher-arg",
      paramLabel = "ARG",
      description = "One argument for mpirun or srun.")
  List<String> launcherArgs = new ArrayList<>();

  @Option(
      names = "--mpirun",
      paramLabel = "COMMAND",
      description = "Default: mpirun or mpiexec on the PATH.")
  @Nullable String mpirun;

  @Option(names = "--hosts", paramLabel = "A,B", description = "The hosts for mpirun.")
  @Nullable String hosts;

  @Option(
      names = "--hostfile",
      paramLabel = "FILE",
      description = "The same, in mpirun's own format.")
  @Nullable Path hostfile;

  @Option(
      names = "--ranks",
      paramLabel = "N",
      description = "For tests that leave their number of ranks open. Default: their least.")
  @Nullable Integer ranks;

  @Option(
      names = "--gpus",
      paramLabel = "0,1",
      description = "The GPUs to share out. Default: all that the shell allows.")
  @Nullable String gpus;

  @Option(
      names = "--resources",
      paramLabel = "NAME=N",
      description = "How much there is of a counted resource. Default: 1.")
  List<String> resources = new ArrayList<>();

  ResourcePool pool() {
    // Asking for local by name sets aside the hosts of a config file or of a recorded run.
    return new ResourcePool(
        "local".equals(launcher)
            ? LaunchChoice.LOCAL
            : new LaunchChoice(
                requireNonNullElse(launcher, "local"),
                launcherArgs,
                hosts == null ? List.of() : List.of(hosts.split(",")),
                hostfile,
                mpirun),
        ranks,
        gpus,
        resources.stream().flatMap(list -> Arrays.stream(list.split(","))).toList());
  }
}
