package dev.isorun.internal.fork.ranks;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.launch.Gpus;
import dev.isorun.internal.fork.launch.Launcher;
import dev.isorun.internal.fork.launch.ResourcePool;
import dev.isorun.internal.fork.model.GpuVisibility;
import dev.isorun.internal.fork.model.Needs;
import dev.isorun.internal.fork.model.RankNeeds;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.fork.process.Exit;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.ForkHost;
import dev.isorun.internal.fork.process.Peers;
import dev.isorun.internal.fork.run.TestFork;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Runs a fork where its needs are met: as a group of ranks, on a GPU, on a cluster, or not at all.
 *
 * @param gpus those of the site's that it holds
 * @param targets what it is to run
 */
public record Placement(ResourcePool pool, Needs needs, List<String> gpus, List<Target> targets) {
  /**
   * Starts the process of one rank on this host and waits for it. Called on a thread of its own.
   */
  public interface Member {
    TestFork.Report run(int rank, ForkHost host, ForkFiles files, TestFork.Listener listener)
        throws IOException;
  }

  /** Runs it to its end. The listener hears of each test once, whatever the number of ranks. */
  public TestFork.Report run(
      ForkHost host, ForkFiles files, TestFork.Listener listener, Member member)
      throws IOException {
    if (pool.isPlain(needs)) {
      return member.run(0, host, files, listener);
    }
    try {
      String whyUnmet = pool.whyUnmet(needs);
      if (whyUnmet != null) {
        return skip(whyUnmet, files, listener);
      }
      RankNeeds group = requireNonNullElse(needs.ranks(), RankNeeds.exactly(1));
      Launcher launcher = pool.launcherFor(needs);
      Launcher.Request request =
          new Launcher.Request(
              pool.processes(needs),
              group.leastNodes(),
              group.mostNodes(),
              pool.leavesGpusToLauncher(needs) ? needs.gpusEach() : 0,
              pool.gpuVisibility(needs));
      try (Launcher.Allocation allocation = launcher.allocate(host, request, files)) {
        if (allocation == null) {
          return TestFork.Report.unstarted(Exit.Cause.CANCELLED, targets);
        }
        List<String> nodes = allocation.nodes();
        whyUnmet = group.whyNotOnNodes(Set.copyOf(nodes).size());
        if (whyUnmet == null) {
          whyUnmet =
              pool.whyNoGpus(
                  needs,
                  nodes.stream()
                      .distinct()
                      .mapToInt(node -> Collections.frequency(nodes, node))
                      .max()
                      .orElse(1));
        }
        if (whyUnmet != null) {
          return skip(whyUnmet, files, listener);
        }
        if (needs.ranks() == null) {
          return runAlone(host, allocation, files, listener, member);
        }
        return new RankGroup(host, allocation, rank -> rankVariables(rank, nodes, group, launcher))
            .run(files, listener, member);
      }
    } finally {
      FileTrees.delete(files.temporary());
    }
  }

  private TestFork.Report runAlone(
      ForkHost host,
      Launcher.Allocation allocation,
      ForkFiles files,
      TestFork.Listener listener,
      Member member)
      throws IOException {
    Peers launcher =
        new Peers() {
          @Override
          public void beforeKill() {
            allocation.end();
          }
        };
    return member.run(
        0,
        new RankHost(host, allocation, 0, gpuVariables(0, 1), launcher, () -> false),
        files,
        listener);
  }

  private Map<String, @Nullable String> rankVariables(
      int rank, List<String> nodes, RankNeeds group, Launcher launcher) {
    int local = Collections.frequency(nodes.subList(0, rank), nodes.get(rank));
    Map<String, @Nullable String> variables =
        new TreeMap<>(group.env().getOrDefault(rank, Map.of()));
    variables.putAll(
        pool.gpuVisibility(needs) == GpuVisibility.SHARED
            ? gpuVariables(0, Collections.frequency(nodes, nodes.get(rank)))
            : gpuVariables(local, local + 1));
    variables.put("ISORUN_RANK", Integer.toString(rank));
    variables.put("ISORUN_SIZE", Integer.toString(nodes.size()));
    variables.put("ISORUN_LOCAL_RANK", Integer.toString(local));
    variables.put("ISORUN_NODES", Integer.toString(Set.copyOf(nodes).size()));
    variables.put("ISORUN_MPI", launcher.mpi());
    variables.put("ISORUN_MPI_HOME", Objects.toString(launcher.mpiHome(), null));
    return variables;
  }

  /** Shows the GPUs of the local ranks {@code from} up to, but without, {@code to}. */
  private Map<String, @Nullable String> gpuVariables(int from, int to) {
    Map<String, @Nullable String> variables = new TreeMap<>();
    if (!gpus.isEmpty()) {
      int each = needs.gpusEach();
      String own = String.join(",", gpus.subList(from * each, to * each));
      Gpus.VARIABLES.forEach(name -> variables.put(name, own));
    }
    return variables;
  }

  private TestFork.Report skip(String reason, ForkFiles files, TestFork.Listener listener) {
    Verdict skipped = Verdict.of(Verdict.Kind.SKIPPED, reason);
    return TestFork.Report.unstarted(targets, skipped, files, listener);
  }
}
