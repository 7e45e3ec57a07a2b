package dev.isorun.internal.fork.launch;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.model.GpuVisibility;
import dev.isorun.internal.fork.model.Needs;
import dev.isorun.internal.fork.model.RankNeeds;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What there is for tests to run on: a launcher, GPUs and counted resources. Nothing is looked for
 * until a test needs it. Thread-safe.
 */
public final class ResourcePool {
  private final LaunchChoice choice;
  private final @Nullable Integer ranks;
  private final @Nullable List<String> namedGpus;
  private final Map<String, Integer> resources;
  private final Map<String, Launcher> launchersOfBuild = new HashMap<>();
  private @Nullable Launcher launcher;
  private @Nullable List<String> gpus;
  private GpuVisibility defaultVisibility = GpuVisibility.OWN;
  private boolean findsMpi;
  private @Nullable Launcher foundMpi;

  /**
   * @param ranks for the tests that leave their number open; null for the fewest that they take
   * @param gpus ids with commas between; null to detect them
   * @param resources how much there is of each, as {@code name=2}
   */
  public ResourcePool(
      LaunchChoice choice, @Nullable Integer ranks, @Nullable String gpus, List<String> resources) {
    if (ranks != null && (ranks < 1 || ranks > RankNeeds.MOST_RANKS)) {
      throw new UsageException("--ranks takes a number from 1 to 1,024, not " + ranks);
    }
    if (gpus != null && !gpus.matches("([\\w/][\\w/-]*(,[\\w/][\\w/-]*)*)?")) {
      throw new UsageException(
          "'" + gpus + "' is not a list of GPUs: write their ids, as in 0,1,2,3");
    }
    this.choice = choice;
    this.ranks = ranks;
    this.namedGpus =
        gpus == null
            ? null
            : Arrays.stream(gpus.split(",")).filter(id -> !id.isEmpty()).distinct().toList();
    this.resources =
        resources.stream()
            .map(Needs::amount)
            .collect(
                Collectors.toMap(
                    Map.Entry::getKey, Map.Entry::getValue, (earlier, later) -> later));
    if (namedGpus != null) {
      this.gpus = Gpus.pool(namedGpus, System.getenv());
    }
  }

  public static ResourcePool local() {
    return new ResourcePool(LaunchChoice.LOCAL, null, null, List.of());
  }

  /** Whether a fork with these needs is just a child process, with nothing to arrange. */
  public boolean isPlain(Needs needs) {
    return needs.ranks() == null
        && needs.gpusEach() == 0
        && needs.resources().isEmpty()
        && !choice.name().equals("slurm");
  }

  public synchronized GpuVisibility gpuVisibility(Needs needs) {
    return requireNonNullElse(needs.gpuVisibility(), defaultVisibility);
  }

  /**
   * Sets the defaults of the transport suite: ranks see all of their test's GPUs, and under the
   * local launcher a test that needs MPI gets an installed {@code mpirun} instead of a skip.
   */
  public synchronized void useSuiteDefaults() {
    defaultVisibility = GpuVisibility.SHARED;
    findsMpi =
        choice.name().equals("local")
            && (choice.mpirun() != null || MpiLauncher.onPath().isPresent());
  }

  public synchronized Launcher launcherFor(Needs needs) {
    String ofBuild = needs.ranks() == null ? null : needs.ranks().mpirun();
    if (ofBuild != null && !choice.name().equals("slurm")) {
      return launchersOfBuild.computeIfAbsent(
          requireNonNullElse(choice.mpirun(), ofBuild),
          mpirun ->
              new LaunchChoice("mpi", choice.args(), choice.hosts(), choice.hostfile(), mpirun)
                  .open());
    }
    if (findsMpi && needs.ranks() != null && needs.ranks().mpi()) {
      if (foundMpi == null) {
        foundMpi = new MpiLauncher(choice);
      }
      return foundMpi;
    }
    if (needs.ranks() == null && !choice.name().equals("slurm")) {
      return new LocalLauncher();
    }
    if (launcher == null) {
      launcher = choice.open();
    }
    return launcher;
  }

  public synchronized List<String> gpus() {
    if (gpus == null) {
      gpus = Gpus.pool(null, System.getenv());
    }
    return gpus;
  }

  /** A resource that nobody counted is held by one test at a time. */
  public int capacity(String resource) {
    return resources.getOrDefault(resource, 1);
  }

  public int processes(Needs needs) {
    return needs.ranks() == null ? 1 : needs.ranks().count(ranks);
  }

  /** Whether the launcher, rather than {@link #gpus}, is to provide them. */
  public boolean leavesGpusToLauncher(Needs needs) {
    return needs.gpusEach() > 0 && namedGpus == null && launcherFor(needs).providesGpus();
  }

  /** How many of {@link #gpus} such a fork holds. On several nodes, each has that set. */
  public int gpusHeld(Needs needs) {
    if (needs.gpusEach() == 0 || leavesGpusToLauncher(needs)) {
      return 0;
    }
    return (int) Math.min(gpus().size(), (long) needs.gpusEach() * processes(needs));
  }

  /** The GPUs for a fork that runs alone. */
  public List<String> firstGpus(Needs needs) {
    int held = gpusHeld(needs);
    return held == 0 ? List.of() : gpus().subList(0, held);
  }

  /** Why a test with these needs has to be skipped, as far as is known before it is placed. */
  public @Nullable String whyUnmet(Needs needs) {
    for (Map.Entry<String, Integer> wanted : needs.resources().entrySet()) {
      if (wanted.getValue() > resources.getOrDefault(wanted.getKey(), Integer.MAX_VALUE)) {
        return "needs %d of %s, and there are %d"
            .formatted(wanted.getValue(), wanted.getKey(), capacity(wanted.getKey()));
      }
    }
    RankNeeds group = needs.ranks();
    int nodes = 1;
    if (group != null) {
      Launcher used = launcherFor(needs);
      nodes =
          Math.max(1, Math.min(used.mostNodes(), Math.min(group.mostNodes(), processes(needs))));
      String reason = group.whyNotThisMany(processes(needs));
      if (reason == null && group.mpi() && used.mpi() == null) {
        reason =
            "needs an MPI launcher: use --launcher mpi, or --launcher slurm with --launcher-arg=--mpi=pmix or pmi2";
      }
      reason = reason != null ? reason : group.whyNotOnNodes(nodes);
      if (reason != null) {
        return reason;
      }
    }
    if (leavesGpusToLauncher(needs)) {
      return lackOfGpus(
          (long) needs.gpusEach() * processes(needs),
          launcherFor(needs).mostGpus(nodes, needs.gpusEach()));
    }
    return whyNoGpus(needs, (processes(needs) + nodes - 1) / nodes);
  }

  /** Why so many processes on one node cannot have their GPUs; null if they can. */
  public @Nullable String whyNoGpus(Needs needs, int processesOnNode) {
    return needs.gpusEach() == 0 || leavesGpusToLauncher(needs)
        ? null
        : lackOfGpus((long) needs.gpusEach() * processesOnNode, gpus().size());
  }

  private static @Nullable String lackOfGpus(long wanted, int there) {
    return wanted <= there
        ? null
        : "needs %d GPU%s, and has %d".formatted(wanted, wanted == 1 ? "" : "s", there);
  }
}
