package dev.isorun.internal.runner.schedule;

import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.runner.plan.Workload;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Has an admitted fork take over the waiting forks of its class, so that an application which
 * cannot be copied starts only once for them.
 */
final class ClassJoiner {
  private final JobQueue queue;
  private JobQueue.Entry entry;

  ClassJoiner(JobQueue queue, JobQueue.Entry entry) {
    this.queue = queue;
    this.entry = entry;
  }

  /** Only where nobody has asked for an isolation, or for a JVM of the test's own. */
  static boolean mayJoin(PlannedFork fork) {
    return fork.variant().settings().find(Option.ISOLATION) == null
        && fork.workload().equals(Workload.TESTS)
        && fork.together().isEmpty()
        && !fork.declared()
        && !fork.hasRanks();
  }

  /** The admitted one, with all that it has taken over. */
  JobQueue.Entry entry() {
    return entry;
  }

  /** Takes over those forks of the class, and of its nested classes, that are to run by class. */
  void joinBeforeStart(Predicate<PlannedFork> runsByClass) {
    if (runsByClass.test(entry.planned())) {
      join(runsByClass);
    }
  }

  /**
   * For a fork that has run the set-up of one class, and so cannot take on the classes around or
   * within that. Returns the tests that are added.
   */
  List<Target> joinWhileRunning(
      ForkRunner runner, JobListener listener, Predicate<PlannedFork> sharesApplication) {
    String own = entry.planned().targets().get(0).test().className();
    List<Target> rest =
        join(
            other ->
                other.targets().stream()
                        .allMatch(target -> Objects.equals(target.test().className(), own))
                    && sharesApplication.test(other));
    if (!rest.isEmpty()) {
      runner.widen(entry.planned());
      listener.widen(entry.job());
    }
    return rest;
  }

  private List<Target> join(Predicate<PlannedFork> wanted) {
    PlannedFork own = entry.planned();
    List<Target> rest =
        queue
            .withdraw(
                entry, (job, planned) -> mayTakeOver(entry, job, planned) && wanted.test(planned))
            .stream()
            .flatMap(job -> job.fork().targets().stream())
            .toList();
    if (!rest.isEmpty()) {
      PlannedFork whole = own.with(Stream.concat(own.targets().stream(), rest.stream()).toList());
      entry = new JobQueue.Entry(Job.first(whole), whole, entry.grant(), entry.reach());
    }
    return rest;
  }

  /** Whether an admitted job and a waiting one are first runs of parts of one class. */
  static boolean mayTakeOver(JobQueue.Entry admitted, Job job, PlannedFork planned) {
    return isOfSameClass(admitted.planned(), planned)
        && isFirstRun(admitted.job(), admitted.planned())
        && isFirstRun(job, planned);
  }

  private static boolean isFirstRun(Job job, PlannedFork planned) {
    return job.goal() == Job.Goal.RUN
        && job.fork() == planned
        && mayJoin(planned)
        && planned.targets().stream().allMatch(target -> target.range() == null);
  }

  private static boolean isOfSameClass(PlannedFork one, PlannedFork other) {
    Target first = one.targets().get(0);
    return other.targets().stream()
            .allMatch(
                target ->
                    target.scanClass().equals(first.scanClass())
                        && target.test().engine().equals(first.test().engine()))
        && one.variant().equals(other.variant());
  }
}
