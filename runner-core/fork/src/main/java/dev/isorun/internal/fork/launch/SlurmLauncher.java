package dev.isorun.internal.fork.launch;

import dev.isorun.internal.fork.base.ExternalCommand;
import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.model.GpuVisibility;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.ForkHost;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Starts each test with {@code srun}: as a step inside an allocation, else as a job of its own. */
final class SlurmLauncher implements Launcher {
  private static final Duration QUEUE_LIMIT = Duration.ofHours(12);

  private final LaunchChoice choice;
  private final @Nullable String job = System.getenv("SLURM_JOB_ID");
  private final SlurmNodes nodes;
  private final boolean hasGpus;

  SlurmLauncher(LaunchChoice choice) {
    this.choice = choice;
    if (ExternalCommand.find("srun").isEmpty()) {
      throw new SetupException(
          "srun is not on the PATH: run on a Slurm cluster (apt-get install slurm-client), or use --launcher local");
    }
    // The interactive step of salloc has a larger number, and holds nothing.
    if (System.getenv().getOrDefault("SLURM_STEP_ID", "").matches("\\d{1,9}")
        && !choice.args().contains("--overlap")) {
      throw new SetupException(
          "isorun was started by srun, whose step holds the CPUs that tests would wait for: start it from salloc or sbatch, or pass --launcher-arg=--overlap");
    }
    SlurmNodes cluster =
        SlurmNodes.ofCluster(
            ask("sinfo", "--noheader", "--Node", "--format=" + SlurmNodes.SINFO_FORMAT));
    String cpus = System.getenv("SLURM_JOB_CPUS_PER_NODE");
    this.nodes =
        job == null || cpus == null
            ? cluster
            : SlurmNodes.ofJob(cpus, ask("scontrol", "--details", "show", "job", job));
    this.hasGpus = cluster.gpus(1, 1) > 0;
  }

  private static String ask(String... command) {
    ExternalCommand.Result answer = ExternalCommand.ask(command);
    if (answer.exitCode() != 0) {
      throw new SetupException(
          "Slurm does not answer " + command[0] + ":\n" + answer.output().strip());
    }
    return answer.output();
  }

  @Override
  public @Nullable Allocation allocate(ForkHost host, Request request, ForkFiles files)
      throws IOException {
    String name = "isorun-" + HexFormat.of().toHexDigits(new Random().nextLong());
    int most =
        Math.max(
            request.leastNodes(),
            Math.min(mostNodes(), Math.min(request.mostNodes(), request.processes())));
    List<String> command =
        new ArrayList<>(
            List.of(
                "srun",
                "--job-name=" + name,
                "--ntasks=" + request.processes(),
                "--nodes=" + request.leastNodes() + "-" + most,
                "--export=ALL",
                "--input=none",
                "--kill-on-bad-exit=0",
                "--wait=0"));
    if (request.processes() > nodes.cpus(most)) {
      // As on the other launchers, a test may have more ranks than there are CPUs.
      command.add("--overcommit");
    } else if (job != null) {
      // Or each step would take the whole allocation, and tests would run one at a time.
      command.add("--exact");
    }
    if (request.gpusEach() > 0 && request.visibility() == GpuVisibility.SHARED) {
      command.addAll(sharedGpus(request, most));
    } else if (request.gpusEach() > 0) {
      command.add("--gpus-per-task=" + request.gpusEach());
    } else if (job != null
        && choice.args().stream().noneMatch(arg -> arg.matches("--g(res|pus).*"))) {
      // Or a step would hold all GPUs of its nodes, and keep the next test waiting.
      command.add("--gres=none");
    }
    command.addAll(choice.args());
    return ScriptedAllocation.start(
        host, files, command, request.processes(), "SLURM_PROCID", QUEUE_LIMIT, () -> cancel(name));
  }

  /**
   * Asks for GPUs by node, on the fewest nodes that have enough. {@code --gpus-per-task} hides each
   * task's GPUs from the others, and with {@code --gpu-bind=none} Slurm 22.05 sets no variable at
   * all, so that tests would see each other's.
   */
  private List<String> sharedGpus(Request request, int mostNodes) {
    int each = request.gpusEach();
    int count =
        IntStream.range(request.leastNodes(), mostNodes)
            .filter(some -> nodes.gpus(some, each) >= (long) request.processes() * each)
            .findFirst()
            .orElse(mostNodes);
    int tasksPerNode = (request.processes() + count - 1) / count;
    return List.of(
        "--nodes=" + count,
        "--ntasks-per-node=" + tasksPerNode,
        "--gres=gpu:" + tasksPerNode * each);
  }

  /** A killed srun may leave its job behind. A step has no job of this name, and ends with srun. */
  private void cancel(String name) {
    if (job == null) {
      ExternalCommand.ask("scancel", "--quiet", "--name=" + name);
    }
  }

  @Override
  public int mostNodes() {
    return nodes.nodes().size();
  }

  @Override
  public @Nullable String mpi() {
    String plugin = System.getenv("SLURM_MPI_TYPE");
    Matcher option = Pattern.compile("--mpi[= ](\\S+)").matcher(String.join(" ", choice.args()));
    while (option.find()) {
      plugin = option.group(1);
    }
    return "none".equals(plugin) ? null : plugin;
  }

  @Override
  public boolean providesGpus() {
    return hasGpus;
  }

  @Override
  public int mostGpus(int onNodes, int each) {
    return nodes.gpus(onNodes, each);
  }
}
