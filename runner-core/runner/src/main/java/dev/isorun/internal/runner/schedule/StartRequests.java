package dev.isorun.internal.runner.schedule;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.clone.Start;
import dev.isorun.internal.fork.clone.plan.CloneRequest;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.launch.ResourcePool;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Settings;
import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.runner.plan.Workload;
import dev.isorun.internal.runner.session.WorkerStarters;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Describes a planned fork to the {@link WorkerStarters}, and decides whether it may be a clone.
 */
final class StartRequests {
  /** Why a fork runs. */
  enum Occasion {
    /** The first run of its tests. */
    PLANNED,
    /**
     * An experiment of bisect or audit, or a check of a series, in which every set-up has to run.
     */
    TRIAL,
    /** A retry, a repetition or a repro, which should share nothing with the run before. */
    AGAIN
  }

  private StartRequests() {}

  static WorkerStarters.Purpose of(
      PlannedFork fork,
      ResourcePool pool,
      Jvm jvm,
      Occasion occasion,
      WorkerStarters.Length length) {
    Set<String> classes =
        fork.isJvm()
            ? fork.targets().stream().map(Target::scanClass).collect(Collectors.toSet())
            : Set.of();
    return new WorkerStarters.Purpose(jvm, classes, length, demand(fork, pool, jvm, occasion));
  }

  private static @Nullable CloneRequest demand(
      PlannedFork fork, ResourcePool pool, Jvm jvm, Occasion occasion) {
    Settings settings = fork.variant().settings();
    Start start = settings.get(Option.START, Start.AUTO);
    boolean tests = fork.workload() instanceof Workload.Tests;
    if (start == Start.FRESH
        || (start == Start.AUTO && occasion == Occasion.AGAIN)
        || !(tests || fork.workload() instanceof Workload.InOrder)) {
      return null;
    }
    if (!pool.isPlain(settings.needs())) {
      if (start == Start.CLONE) {
        throw new SetupException(
            "--start clone cannot be used, because a launcher has to start "
                + fork.ids().get(0)
                + ", for its ranks, GPUs or resources");
      }
      return null;
    }
    Boolean asked = settings.find(Option.SHARE_SETUP);
    CloneRequest.Sharing sharing = CloneRequest.Sharing.SPRING_CONTEXTS;
    if (!tests || occasion != Occasion.PLANNED || Boolean.FALSE.equals(asked)) {
      sharing = CloneRequest.Sharing.NOTHING;
    } else if (asked != null) {
      sharing = CloneRequest.Sharing.ANY_SETUP;
    }
    return new CloneRequest(jvm, fork.targets(), start == Start.CLONE, sharing);
  }
}
