package dev.isorun.internal.runner.schedule;

import dev.isorun.internal.fork.clone.NextStep;
import dev.isorun.internal.fork.launch.ResourcePool;
import dev.isorun.internal.fork.model.Locks;
import dev.isorun.internal.fork.model.Needs;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.runner.plan.PlannedFork;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps account of the slots, GPUs, resources and locks that running forks hold. Not thread-safe.
 */
final class Admission {
  /** What a fork holds while it runs. A claim for more slots than exist takes all of them. */
  record Claim(int slots, int gpus, Map<String, Integer> resources, Locks locks) {
    private static final Claim ONE_SLOT = new Claim(1, 0, Map.of(), Locks.NONE);

    static Claim of(PlannedFork fork, ResourcePool pool) {
      Needs needs = fork.variant().settings().needs();
      Locks locks = fork.targets().stream().map(Target::locks).reduce(Locks.NONE, Locks::and);
      if (pool.whyUnmet(needs) != null) {
        // It will only be skipped.
        return ONE_SLOT;
      }
      Map<String, Integer> resources = new HashMap<>(needs.resources());
      resources.replaceAll((name, amount) -> Math.min(amount, pool.capacity(name)));
      boolean alone = locks.isolates() || Boolean.TRUE.equals(needs.exclusive());
      return new Claim(
          alone ? Integer.MAX_VALUE : Math.max(needs.slots(), pool.processes(needs)),
          pool.gpusHeld(needs),
          resources,
          locks);
    }
  }

  /**
   * A claim that was met. The first of the slots is the one that the fork is told of.
   *
   * @param step what it was met for: the fork itself, or the template that the fork waits for
   */
  record Grant(Claim claim, List<Integer> slots, List<String> gpus, NextStep step) {
    int slot() {
      return slots.get(0);
    }
  }

  private final ResourcePool pool;
  private final NavigableSet<Integer> freeSlots = new TreeSet<>();
  private final Set<String> takenGpus = new HashSet<>();
  private final Map<String, Integer> takenResources = new HashMap<>();
  private final List<Locks> heldLocks = new ArrayList<>();
  private final Set<Object> stepLocks = new HashSet<>();
  private int usableSlots;

  Admission(int firstSlot, int jobs, ResourcePool pool) {
    this.pool = pool;
    this.usableSlots = jobs;
    IntStream.range(firstSlot, firstSlot + jobs).forEach(freeSlots::add);
  }

  boolean hasSlotsFor(Claim claim) {
    return usableSlots > 0 && freeSlots.size() >= Math.min(claim.slots(), usableSlots);
  }

  /**
   * Admits a fork, or else the job that builds its template, which takes only a slot. Null if
   * something that this needs is held.
   *
   * @param next what the fork would do in a slot
   */
  @Nullable Grant tryGrant(Claim ofFork, IntFunction<NextStep> next) {
    if (!hasSlotsFor(ofFork)) {
      return null;
    }
    NextStep step = next.apply(freeSlots.first());
    Claim claim = step instanceof NextStep.BuildTemplate ? Claim.ONE_SLOT : ofFork;
    if (stepLocks.contains(step.lock())
        || (claim.gpus() > 0 && takenGpus.size() + claim.gpus() > pool.gpus().size())
        || heldLocks.stream().anyMatch(claim.locks()::conflictWith)
        || claim.resources().entrySet().stream()
            .anyMatch(
                wanted ->
                    takenResources.getOrDefault(wanted.getKey(), 0) + wanted.getValue()
                        > pool.capacity(wanted.getKey()))) {
      return null;
    }
    List<Integer> slots = freeSlots.stream().limit(claim.slots()).toList();
    List<String> gpus =
        claim.gpus() == 0
            ? List.of()
            : pool.gpus().stream()
                .filter(gpu -> !takenGpus.contains(gpu))
                .limit(claim.gpus())
                .toList();
    slots.forEach(freeSlots::remove);
    takenGpus.addAll(gpus);
    claim.resources().forEach((name, amount) -> takenResources.merge(name, amount, Integer::sum));
    if (!claim.locks().equals(Locks.NONE)) {
      heldLocks.add(claim.locks());
    }
    if (step.lock() != null) {
      stepLocks.add(step.lock());
    }
    return new Grant(claim, slots, gpus, step);
  }

  /** Releases all but the fork's own slot, which a process that cannot be ended still uses. */
  void retire(Grant grant) {
    release(grant);
    freeSlots.remove(grant.slot());
    usableSlots--;
  }

  void release(Grant grant) {
    freeSlots.addAll(grant.slots());
    grant.gpus().forEach(takenGpus::remove);
    grant
        .claim()
        .resources()
        .forEach((name, amount) -> takenResources.merge(name, -amount, Integer::sum));
    heldLocks.remove(grant.claim().locks());
    stepLocks.remove(grant.step().lock());
  }
}
