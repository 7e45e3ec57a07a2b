package dev.isorun.internal.fork.launch;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.UsageException;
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
    if (!hosts.stream().allMatch(host -> host.matches("[^\\s-]\\S*"))) {
      throw new UsageException(
          "'" + String.join(",", hosts) + "' is not a list of hosts: write a,b or a:4,b:4");
    }
    if (hostfile != null && !hosts.isEmpty()) {
      throw new UsageException("give either --hosts or --hostfile, not both");
    }
    if (hostfile != null) {
      // So that a mistake shows before the project is built.
      Hosts.read(hostfile);
    }
  }

  /**
   * The most nodes that it could give.
   *
   * @throws SetupException if it is not installed, or does not answer
   */
  public int mostNodes() {
    return open().mostNodes();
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
