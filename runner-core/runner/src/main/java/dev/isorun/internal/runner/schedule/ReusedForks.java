package dev.isorun.internal.runner.schedule;

import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.runner.affected.PlanRecords;
import dev.isorun.internal.runner.affected.RecordedTest;
import dev.isorun.internal.runner.affected.Reuse;
import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.runner.select.LateSelection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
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

  /**
   * The forks that are left to run, in the order that gives later cells the best chance. Someone
   * who watches gets the last failures first, then edited tests, then the quickest.
   */
  List<PlannedFork> without(List<PlannedFork> longestFirst, boolean keepsOrder) {
    if (!reuse.skipsTests()) {
      return longestFirst;
    }
    List<PlannedFork> left = new ArrayList<>();
    Map<PlannedFork, Integer> urgencies = new IdentityHashMap<>();
    Iterator<PlanRecords.Decision> decisions = reuse.decideAll(longestFirst).iterator();
    for (PlannedFork fork : longestFirst) {
      PlanRecords.Decision decision = decisions.next();
      if (!take(fork, decision)) {
        left.add(fork);
        urgencies.put(fork, decision.urgency(fork));
      }
    }
    if (reuse.isWatched() && !keepsOrder) {
      Collections.reverse(left);
      left.sort(Comparator.comparingInt(fork -> urgencies.getOrDefault(fork, 0)));
    }
    return reuse.cellByCell(left);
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
    for (RecordedTest recorded : decision.tests()) {
      TestInfo test = recorded.info();
      String skipReason = recorded.skipReason();
      if (selection.takes(test, fork.variant().scope())
          || fork.targets().stream().anyMatch(target -> target.test().id().equals(test.id()))) {
        recorder.record(
            skipReason == null
                ? maker.reused(fork.variant(), test)
                : maker.of(fork.variant(), test, Verdict.of(Verdict.Kind.SKIPPED, skipReason)),
            false);
      }
    }
    return true;
  }
}
