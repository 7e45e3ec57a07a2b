package dev.isorun.internal.runner.schedule;

import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.runner.affected.PlanRecords;
import dev.isorun.internal.runner.affected.Reuse;
import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.runner.select.LateSelection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives a plan's forks their recorded passes in place of running them, where those still stand. */
final class ReusedForks {
  private final Reuse reuse;
  private final Recorder recorder;
  private final ResultMaker maker;
  private final LateSelection selection;

  ReusedForks(Reuse reuse, Recorder recorder, ResultMaker maker, LateSelection selection) {
    this.reuse = reuse;
    this.recorder = recorder;
    this.maker = maker;
    this.selection = selection;
  }

  /** The forks that are left to run, in the order that gives later ones the best chance. */
  List<PlannedFork> without(List<PlannedFork> forks) {
    return reuse.skipsTests()
        ? reuse.cellByCell(forks.stream().filter(fork -> !take(fork, reuse.decide(fork))).toList())
        : forks;
  }

  /** Null unless the job is a planned fork's first run. */
  PlanRecords.@Nullable Decision decide(JobQueue.Entry entry) {
    boolean first = entry.job().goal() == Job.Goal.RUN && entry.job().fork() == entry.planned();
    return first ? reuse.decide(entry.planned()) : null;
  }

  /** Returns whether the fork's tests now have their results. */
  boolean take(PlannedFork fork, PlanRecords.@Nullable Decision decision) {
    if (!reuse.skipsTests() || decision == null || decision.reason() != null) {
      return false;
    }
    for (TestInfo test : decision.tests()) {
      if (selection.takes(test, fork.variant().scope())
          || fork.targets().stream().anyMatch(target -> target.test().id().equals(test.id()))) {
        recorder.record(maker.reused(fork.variant(), test), false);
      }
    }
    return true;
  }
}
