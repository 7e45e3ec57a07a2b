package dev.isorun.internal.fork;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Starts each test with {@code srun}: as a step inside an allocation, else as a job of its own. */
final class SlurmLauncher implements Launcher {
  private static final Duration QUEUE_LIMIT = Duration.ofHours(12);
  private static final Duration COMMAND_LIMIT = Duration.ofSeconds(60);

  private final LaunchChoice choice;
  private final boolean allocated = System.getenv("SLURM_JOB_ID") != null;
  private final int nodes;
  private final boolean hasGpus;

  SlurmLauncher(LaunchChoice choice) {
    this.choice = choice;
    if (Tool.find("srun").isEmpty()) {
      throw new SetupException(
          "srun is not on the PATH: run on a Slurm cluster (apt-get install slurm-client), or use --launcher local");
    }
    Tool.Result cluster = run("sinfo", "--noheader", "--Node", "--format=%N %G");
    if (cluster.exitCode() != 0) {
      throw new SetupException("Slurm does not answer:\n" + cluster.output().strip());
    }
    String inJob = allocated ? System.getenv("SLURM_JOB_NUM_NODES") : null;
    this.nodes =
        inJob != null && inJob.matches("\\d{1,9}")
            ? Integer.parseInt(inJob)
            : (int) cluster.output().lines().map(line -> line.split(" ", 2)[0]).distinct().count();
    this.hasGpus = cluster.output().lines().anyMatch(line -> line.matches("\\S+ (.*,)?gpu.*"));
  }

  @Override
  public @Nullable Allocation allocate(ForkHost host, Request request, ForkFiles files)
      throws IOException {
    String name = "isorun-" + HexFormat.of().toHexDigits(new Random().nextLong());
    int most =
        Math.max(
            request.leastNodes(),
            Math.min(nodes, Math.min(request.mostNodes(), request.processes())));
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
    if (allocated) {
      // Or each step would take the whole allocation, and tests would run one at a time.
      command.add("--exact");
    }
    if (request.gpusEach() > 0) {
      command.add("--gpus-per-task=" + request.gpusEach());
    }
    command.addAll(choice.args());
    return ShimAllocation.start(
        host, files, command, request.processes(), "SLURM_PROCID", QUEUE_LIMIT, () -> cancel(name));
  }

  /** A killed srun may leave its job behind. A step has no job of this name, and ends with srun. */
  private void cancel(String name) {
    if (!allocated) {
      run("scancel", "--quiet", "--name=" + name);
    }
  }

  private static Tool.Result run(String... command) {
    return Tool.run(List.of(command), Path.of("").toAbsolutePath(), Map.of(), COMMAND_LIMIT);
  }

  @Override
  public int mostNodes() {
    return nodes;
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
  public boolean takesAllTests() {
    return true;
  }

  @Override
  public boolean providesGpus() {
    return hasGpus;
  }
}
