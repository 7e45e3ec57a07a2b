package dev.isorun.internal.fork;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Starts ranks with the {@code mpirun} of Open MPI, or of MPICH and its kin. */
final class MpiLauncher implements Launcher {
  private static final Duration START_LIMIT = Duration.ofMinutes(5);

  private final LaunchChoice choice;
  private final String mpirun;
  private final boolean openMpi;

  MpiLauncher(LaunchChoice choice) {
    this.choice = choice;
    this.mpirun =
        choice.mpirun() != null
            ? choice.mpirun()
            : Tool.find("mpirun")
                .or(() -> Tool.find("mpiexec"))
                .orElseThrow(
                    () ->
                        new SetupException(
                            "mpirun is not on the PATH: install Open MPI or MPICH (apt-get install openmpi-bin), or name one with --mpirun"))
                .toString();
    String version =
        Tool.run(
                List.of(mpirun, "--version"),
                Path.of("").toAbsolutePath(),
                Map.of(),
                Duration.ofSeconds(60))
            .output();
    this.openMpi = version.matches("(?si).*(open[ -]?mpi|OpenRTE).*");
    if (!openMpi && !version.matches("(?si).*(hydra|mpich|Intel).*")) {
      throw new SetupException(
          mpirun
              + " is neither Open MPI's nor MPICH's: name another with --mpirun. It says:\n"
              + version.strip());
    }
  }

  @Override
  public @Nullable Allocation allocate(ForkHost host, Request request, ForkFiles files)
      throws IOException {
    List<String> command =
        new ArrayList<>(List.of(mpirun, "-n", Integer.toString(request.processes())));
    if (openMpi) {
      command.add("--oversubscribe");
      if (System.getProperty("user.name").equals("root")) {
        // As in most containers. The other launchers do not mind either.
        command.add("--allow-run-as-root");
      }
      if (choice.args().stream().noneMatch(arg -> arg.contains("-bind-to"))) {
        // Or a JVM would see one core, and all tests would share the first two.
        command.addAll(List.of("--bind-to", "none"));
      }
    }
    if (!choice.hosts().isEmpty()) {
      command.addAll(List.of(openMpi ? "--host" : "-hosts", String.join(",", choice.hosts())));
    }
    if (choice.hostfile() != null) {
      command.addAll(
          List.of(openMpi ? "--hostfile" : "-f", choice.hostfile().toAbsolutePath().toString()));
    }
    command.addAll(choice.args());
    return ShimAllocation.start(
        host,
        files,
        command,
        request.processes(),
        openMpi ? "OMPI_COMM_WORLD_RANK" : "PMI_RANK",
        START_LIMIT,
        () -> {});
  }

  /** It may know of hosts from a scheduler or its own configuration. */
  @Override
  public int mostNodes() {
    return Integer.MAX_VALUE;
  }

  @Override
  public String mpi() {
    return openMpi ? "openmpi" : "mpich";
  }
}
