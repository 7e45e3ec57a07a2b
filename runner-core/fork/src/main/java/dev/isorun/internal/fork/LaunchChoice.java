package dev.isorun.internal.fork;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The launcher that the user chose, and its options.
 *
 * @param name {@code local}, {@code mpi} or {@code slurm}
 * @param args passed through to {@code mpirun} or {@code srun}
 */
public record LaunchChoice(
    String name,
    List<String> args,
    List<String> hosts,
    @Nullable Path hostfile,
    @Nullable String mpirun) {
  public static final LaunchChoice LOCAL =
      new LaunchChoice("local", List.of(), List.of(), null, null);

  public LaunchChoice {
    if (!List.of("local", "mpi", "slurm").contains(name)) {
      throw new UsageException("'" + name + "' is not a launcher: write local, mpi or slurm");
    }
    if (!name.equals("mpi") && (!hosts.isEmpty() || hostfile != null)) {
      throw new UsageException(
          "--hosts and --hostfile are for --launcher mpi; for Slurm, pass --launcher-arg=--nodelist=...");
    }
    if (hostfile != null && !Files.isReadable(hostfile)) {
      throw new UsageException("cannot read the host file " + hostfile);
    }
  }

  /**
   * @throws SetupException if it is not installed
   */
  Launcher open() {
    return switch (name) {
      case "mpi" -> new MpiLauncher(this);
      case "slurm" -> new SlurmLauncher(this);
      default -> new LocalLauncher();
    };
  }
}
