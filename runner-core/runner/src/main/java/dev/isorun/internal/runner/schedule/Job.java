package dev.isorun.internal.runner.schedule;

import dev.isorun.internal.fork.model.InvocationRange;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.runner.config.Isolation;
import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.worker.protocol.TestId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A fork to run, or what is left of one.
 *
 * @param attempt 0 for the first try
 * @param retried the tests, by the worker's ids, that this attempt is for
 */
record Job(PlannedFork fork, Goal goal, int attempt, Set<String> retried) {
  /** Which of the fork's outcomes count. */
  enum Goal {
    /** All of them. */
    RUN,
    /** Those of the retried tests. */
    RETRY,
    /** The retried invocations, wherever in their series they turn up. */
    RETRY_BY_NAME,
    /** The invocations that have no result yet. See {@link SeriesCheck}. */
    COMPLETE_SERIES,
    /** None: only how the class's tear-down goes matters. See {@link TearDownCheck}. */
    TRY_TEAR_DOWN
  }

  static Job first(PlannedFork fork) {
    return new Job(fork, Goal.RUN, 0, Set.of());
  }

  /** Whether it checks on earlier forks, and so has to run in one JVM with all of its set-up. */
  boolean isCheck() {
    return goal == Goal.COMPLETE_SERIES || goal == Goal.TRY_TEAR_DOWN;
  }

  boolean mayBeRetried() {
    return attempt < fork.variant().retries();
  }

  /** The forks for the tests that this one did not get to. */
  List<Job> continuations(List<Target> remaining) {
    if (remaining.isEmpty() || isCheck()) {
      return List.of();
    }
    List<List<Target>> parts =
        fork.variant().isolation() == Isolation.INVOCATION
            ? remaining.stream().map(List::of).toList()
            : List.of(remaining);
    return parts.stream().map(part -> new Job(fork.with(part), goal, attempt, retried)).toList();
  }

  /**
   * A new JVM for each failed test; for a class that stays together, one for the whole of it.
   *
   * @param whole the planned fork that this job is, or is a part of
   */
  List<Job> retries(PlannedFork whole, Collection<TestInfo> failed) {
    return again(whole, failed, Goal.RETRY, attempt + 1);
  }

  /**
   * The next attempt as the build would make it: one JVM for the failed tests of a class that stays
   * together, which has none of its other tests.
   *
   * @param classFailed whether a failure was that of a class's own set-up or tear-down
   */
  List<Job> reruns(PlannedFork whole, Collection<TestInfo> failed, boolean classFailed) {
    if (failed.isEmpty()) {
      return List.of();
    }
    boolean sameJvm = whole.variant().module().policy().rerunsInSameJvm();
    Map<String, Target> byId = byId(whole);
    Set<Target> targets = new LinkedHashSet<>();
    for (TestInfo test : failed) {
      Target target = test.parsedId().findIn(byId);
      // Spock keeps the earlier steps of a specification by itself only if it does the filtering.
      if (target == null || (!sameJvm && (classFailed || test.engine().equals("spock")))) {
        targets.addAll(targetsFor(whole, test, byId, Goal.RETRY_BY_NAME));
      } else {
        targets.addAll(sameJvm ? List.of(exactly(target, test)) : whole.series(test.parsedId()));
      }
    }
    Set<String> ids = failed.stream().map(TestInfo::id).collect(Collectors.toSet());
    return targets.isEmpty()
        ? List.of()
        : List.of(new Job(whole.with(List.copyOf(targets)), Goal.RETRY, attempt + 1, ids));
  }

  /** This attempt once more with whole series, as these indices held other invocations. */
  List<Job> retriesByName(PlannedFork whole, Collection<TestInfo> displaced) {
    return goal == Goal.RETRY ? again(whole, displaced, Goal.RETRY_BY_NAME, attempt) : List.of();
  }

  private static List<Job> again(
      PlannedFork whole, Collection<TestInfo> tests, Goal goal, int attempt) {
    if (tests.isEmpty()) {
      return List.of();
    }
    Map<String, Target> byId = byId(whole);
    Map<List<Target>, Set<String>> forks = new LinkedHashMap<>();
    for (TestInfo test : tests) {
      forks
          .computeIfAbsent(targetsFor(whole, test, byId, goal), targets -> new HashSet<>())
          .add(test.id());
    }
    forks.remove(List.<Target>of());
    List<Job> jobs = new ArrayList<>();
    forks.forEach((targets, ids) -> jobs.add(new Job(whole.with(targets), goal, attempt, ids)));
    return jobs;
  }

  private static List<Target> targetsFor(
      PlannedFork whole, TestInfo test, Map<String, Target> byId, Goal goal) {
    TestId id = test.parsedId();
    Target target = id.findIn(byId);
    String owner = target == null ? test.className() : target.scanClass();
    if (target == null || whole.together().contains(owner)) {
      return whole.targets().stream().filter(other -> other.scanClass().equals(owner)).toList();
    }
    if (goal == Goal.RETRY_BY_NAME) {
      return whole.series(id);
    }
    return List.of(exactly(target, test));
  }

  /** The target, narrowed to one of its invocations if that is what the test is. */
  private static Target exactly(Target target, TestInfo test) {
    List<Integer> all = test.parsedId().indices();
    List<Integer> indices = all.subList(target.test().parsedId().indices().size(), all.size());
    return target.within(indices.isEmpty() ? null : InvocationRange.exactly(indices));
  }

  private static Map<String, Target> byId(PlannedFork fork) {
    Map<String, Target> byId = new HashMap<>();
    fork.targets().forEach(target -> byId.put(target.test().id(), target));
    return byId;
  }
}
