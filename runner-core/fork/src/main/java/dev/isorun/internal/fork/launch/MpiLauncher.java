package dev.isorun.internal.fork.launch;

import dev.isorun.internal.fork.base.ExternalCommand;
import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.ForkHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Starts ranks with the {@code mpirun} of Open MPI, or of MPICH and its kin. */
final class MpiLauncher implements Launcher {
  private static final Duration START_LIMIT = Duration.ofMinutes(5);
  private static final Pattern MAPPING =
      Pattern.compile("--?(map-by|ppn|npernode|pernode|N)(=.*)?");

  private final LaunchChoice choice;
  private final Hosts hosts;
  private final String mpirun;
  private final boolean openMpi;

  /** The one that is used unless the user names another. */
  static Optional<Path> onPath() {
    return ExternalCommand.find("mpirun").or(() -> ExternalCommand.find("mpiexec"));
  }

  MpiLauncher(LaunchChoice choice) {
    this.choice = choice;
    this.hosts =
        choice.hostfile() == null ? new Hosts(choice.hosts()) : Hosts.read(choice.hostfile());
    this.mpirun =
        choice.mpirun() != null
            ? choice.mpirun()
            : onPath()
                .orElseThrow(
                    () ->
                        new SetupException(
                            "mpirun is not on the PATH: install Open MPI or MPICH (apt-get install openmpi-bin), or name one with --mpirun"))
                .toString();
    String version = ExternalCommand.ask(mpirun, "--version").output();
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
    // Two of Open MPI's that start or end at once trip over a session directory that they share.
    Path session = Path.of(host.temporaryRoot() + "-" + files.directory().getFileName());
    if (openMpi) {
      command.addAll(
          List.of("--oversubscribe", "--mca", "orte_top_session_dir", session.toString()));
      if (System.getProperty("user.name").equals("root")) {
        // As in most containers. The other launchers do not mind either.
        command.add("--allow-run-as-root");
      }
      if (choice.args().stream().noneMatch(arg -> arg.contains("-bind-to"))) {
        // Or a JVM would see one core, and all tests would share the first two.
        command.addAll(List.of("--bind-to", "none"));
      }
    }
    if (request.leastNodes() > 1 && choice.args().stream().noneMatch(MAPPING.asMatchPredicate())) {
      // Or the first host would be filled before the second got a rank.
      String each = Integer.toString(request.processes() / request.leastNodes());
      command.addAll(openMpi ? List.of("--map-by", "node") : List.of("-ppn", each));
    }
    List<String> usable = hosts.first(request.mostNodes()).entries();
    if (choice.hostfile() != null) {
      Path file = Files.write(files.directory().resolve("hostfile"), usable);
      command.addAll(List.of(openMpi ? "--hostfile" : "-f", file.toAbsolutePath().toString()));
    } else if (!usable.isEmpty()) {
      command.addAll(List.of(openMpi ? "--host" : "-hosts", String.join(",", usable)));
    }
    command.addAll(choice.args());
    return ScriptedAllocation.start(
        host,
        files,
        command,
        request.processes(),
        openMpi ? "OMPI_COMM_WORLD_RANK" : "PMI_RANK",
        START_LIMIT,
        () -> FileTrees.delete(session));
  }

  /** Where the user named none, it may know of hosts from a scheduler or its own configuration. */
  @Override
  public int mostNodes() {
    return hosts.entries().isEmpty() ? Integer.MAX_VALUE : hosts.count();
  }

  @Override
  public String mpi() {
    return openMpi ? "openmpi" : "mpich";
  }

  @Override
  public @Nullable Path mpiHome() {
    Path program =
        mpirun.contains("/") ? Path.of(mpirun) : ExternalCommand.find(mpirun).orElseThrow();
    try {
      return program.toRealPath().resolve("../..").normalize();
    } catch (IOException gone) {
      return null;
    }
  }
}
