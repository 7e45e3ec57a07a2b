package dev.isorun.internal.runner.schedule;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.clone.Cloning;
import dev.isorun.internal.fork.clone.NextStep;
import dev.isorun.internal.fork.clone.Start;
import dev.isorun.internal.fork.clone.plan.ClonePlan;
import dev.isorun.internal.fork.clone.plan.CloneRequest;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.process.Exit;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Settings;
import dev.isorun.internal.runner.overlap.Reach;
import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.runner.plan.Variant;
import dev.isorun.internal.runner.plan.Workload;
import dev.isorun.internal.runner.session.Session;
import dev.isorun.internal.worker.protocol.CloneProtocol;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Decides which of a run's forks may be clones, and asks {@link Cloning} about those. */
final class ForkStarts {
  /** Why a fork runs. */
  enum Reason {
    /** The first run of its tests. */
    FIRST_RUN,
    /**
     * An experiment of bisect or audit, or a check of a series, in which every set-up has to run.
     */
    TRIAL,
    /** A retry, a repetition or a repro, which should share nothing with the run before. */
    RERUN
  }

  private final Session session;
  private final int jobs;
  private final Map<String, Integer> places = new ConcurrentHashMap<>();
  private final Map<Variant, Jvm> jvms = new ConcurrentHashMap<>();
  private final Set<String> slowToSetUp = ConcurrentHashMap.newKeySet();

  ForkStarts(Session session, int jobs) {
    this.session = session;
    this.jobs = jobs;
  }

  /** Takes a plan's forks before anything has reordered them. */
  void noteOrder(List<PlannedFork> forks) {
    places.clear();
    forks.forEach(fork -> places.putIfAbsent(fork.targets().get(0).test().id(), places.size()));
  }

  /**
   * Whether a fork has just shown that its class's set-up is worth sharing. If so, the class's
   * waiting forks are to be planned again.
   */
  boolean findsSlowSetUp(PlannedFork fork, Exit exit) {
    String testClass = fork.targets().get(0).scanClass();
    return exit.said(CloneProtocol.SLOW_SET_UP)
        && fork.variant().settings().find(Option.SHARE_SETUP) == null
        && session.cloning().couldShareSetUp(testClass)
        && slowToSetUp.add(testClass);
  }

  /**
   * The plan of each fork, which is empty if it starts fresh.
   *
   * @param requests as {@link #request} gives them
   */
  List<Optional<ClonePlan>> plan(List<Optional<CloneRequest>> requests) {
    List<CloneRequest> wanted = requests.stream().flatMap(Optional::stream).toList();
    Map<CloneRequest, ClonePlan> plans =
        session.cloning().plan(wanted, jobs, session.slots().of(1));
    return requests.stream().map(request -> request.map(plans::get)).toList();
  }

  /** As {@link Cloning#next}, with the slot as {@link Admission} counts it. */
  NextStep next(Optional<ClonePlan> plan, int slot, Runnable changed) {
    return plan.map(known -> session.cloning().next(known, session.slots().of(slot), changed))
        .orElse(NextStep.FRESH);
  }

  Reach reachOf(PlannedFork fork) {
    return session.overlaps().reachOf(() -> ForkRunner.partyOf(fork));
  }

  /** See {@link Cloning#runsByClass}. */
  boolean runsByClass(PlannedFork fork) {
    return request(fork, Reason.FIRST_RUN).filter(session.cloning()::runsByClass).isPresent();
  }

  /** See {@link Cloning#sharesApplication}. */
  boolean sharesApplication(PlannedFork fork) {
    return request(fork, Reason.FIRST_RUN).filter(session.cloning()::sharesApplication).isPresent();
  }

  void sayWhichRanByClass() {
    session.cloning().sayWhichRanByClass();
  }

  /** Empty if the fork has to start fresh. */
  Optional<CloneRequest> request(PlannedFork fork, Reason reason) {
    Settings settings = fork.variant().settings();
    Start start = settings.get(Option.START, Start.AUTO);
    boolean tests = fork.workload() instanceof Workload.Tests;
    if (start == Start.FRESH
        || (start == Start.AUTO && reason == Reason.RERUN)
        || !(tests || fork.workload() instanceof Workload.InOrder)) {
      return Optional.empty();
    }
    if (!session.pool().isPlain(settings.needs())) {
      if (start == Start.CLONE) {
        throw new SetupException(
            "--start clone cannot be used, because a launcher has to start "
                + fork.ids().get(0)
                + ", for its ranks, GPUs or resources");
      }
      return Optional.empty();
    }
    Boolean asked = settings.find(Option.SHARE_SETUP);
    CloneRequest.Sharing sharing = CloneRequest.Sharing.APPLICATIONS;
    if (!tests || reason != Reason.FIRST_RUN || Boolean.FALSE.equals(asked)) {
      sharing = CloneRequest.Sharing.NOTHING;
    } else if (asked != null) {
      sharing = CloneRequest.Sharing.ANY_SETUP;
    } else if (slowToSetUp.contains(fork.targets().get(0).scanClass())) {
      sharing = CloneRequest.Sharing.SLOW_SETUP;
    }
    return Optional.of(
        new CloneRequest(
            jvms.computeIfAbsent(fork.variant(), Variant::jvmForAnySlot),
            fork.targets(),
            start == Start.CLONE,
            sharing,
            sharing != CloneRequest.Sharing.NOTHING && ClassJoiner.mayJoin(fork),
            places.getOrDefault(fork.targets().get(0).test().id(), 0)));
  }
}
