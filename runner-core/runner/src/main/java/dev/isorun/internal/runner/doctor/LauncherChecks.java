package dev.isorun.internal.runner.doctor;

import dev.isorun.internal.fork.base.ExternalCommand;
import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.launch.LaunchChoice;
import dev.isorun.internal.fork.launch.ResourcePool;
import dev.isorun.internal.runner.support.Inherited;
import java.io.File;
import java.util.List;
import java.util.stream.Stream;

/** What can start ranks, and the GPUs that they can be given. */
final class LauncherChecks {
  private static final List<String> SLURM_FILES =
      List.of("/etc/slurm/slurm.conf", "/etc/slurm-llnl/slurm.conf", "/run/slurm/conf/slurm.conf");

  private LauncherChecks() {}

  static List<Check> all() {
    Check local = Check.found("local", "built in");
    return System.getProperty("os.name").equals("Linux")
        ? List.of(local, mpi(), slurm(), gpus())
        : List.of(local, Check.of(Check.State.MISSING, "mpi, slurm", "they need Linux"), gpus());
  }

  private static Check mpi() {
    Check check = ProgramCheck.MPI.run();
    Stream<String> others =
        Stream.of("mpirun.openmpi", "mpirun.mpich")
            .filter(name -> ExternalCommand.find(name).isPresent())
            .map(name -> "to choose one: --mpirun " + name);
    return new Check(
        check.state(),
        check.name(),
        check.summary(),
        Stream.concat(check.notes().stream(), others).toList());
  }

  private static Check slurm() {
    Check check = ProgramCheck.SLURM.run();
    if (check.state() != Check.State.FOUND) {
      return check;
    }
    // Without a configuration, every Slurm command asks DNS for a controller.
    if (Inherited.get("SLURM_CONF").isEmpty()
        && Inherited.get("SLURM_CONF_SERVER").isEmpty()
        && SLURM_FILES.stream().noneMatch(file -> new File(file).exists())) {
      return new Check(
          check.state(),
          check.name(),
          check.summary(),
          List.of("no slurm.conf is in sight, so no cluster was asked: check with sinfo"));
    }
    try {
      int nodes = new LaunchChoice("slurm", List.of(), List.of(), null, null).mostNodes();
      return Check.found(
          check.name(), check.summary() + ", " + nodes + (nodes == 1 ? " node" : " nodes"));
    } catch (SetupException e) {
      return Check.of(Check.State.PROBLEM, check.name(), String.valueOf(e.getMessage()));
    }
  }

  private static Check gpus() {
    try {
      List<String> gpus = ResourcePool.local().gpus();
      return gpus.isEmpty()
          ? Check.of(
              Check.State.MISSING,
              "GPU slots",
              "none found, so tests that ask for one skip\nIf there are some, name them: --gpus 0,1")
          : Check.found("GPU slots", String.join(",", gpus));
    } catch (SetupException e) {
      return Check.of(Check.State.PROBLEM, "GPU slots", String.valueOf(e.getMessage()));
    }
  }
}
