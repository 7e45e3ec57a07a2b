package dev.isorun.internal.runner.schedule;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.clone.NextStep;
import dev.isorun.internal.fork.clone.plan.ClonePlan;
import dev.isorun.internal.fork.launch.ResourcePool;
import dev.isorun.internal.runner.overlap.Reach;
import dev.isorun.internal.runner.plan.PlannedFork;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The jobs that wait to be admitted. A running job may add more, so empty is not yet the end.
 *
 * <p>Jobs with equal claims and equal plans for their clones wait in one line, and only the heads
 * of lines are looked at, so the time to pick one does not grow with the plan. A job that waits for
 * a GPU, a lock, a template, a shared set-up or a fork that it would meet is overtaken; one that
 * waits for slots is not, or a wide test would never get its turn.
 */
final class JobQueue {
  private static final int MOST_LINES_TRIED = 256;

  /** A job, and what it is to be a clone of. */
  record Queued(Job job, Optional<ClonePlan> plan) {}

  /** See {@link ForkStarts#next}. */
  interface Steps {
    NextStep next(Optional<ClonePlan> plan, int slot, Runnable changed);
  }

  /**
   * An admitted job, and the planned fork that it is or stems from. If the grant is for building
   * its template, the job itself still waits.
   */
  record Entry(Job job, PlannedFork planned, Admission.Grant grant, Reach reach) {}

  private record Line(Admission.Claim claim, Optional<ClonePlan> plan, Reach reach) {}

  private record Waiting(long turn, Job job, PlannedFork planned) {}

  private final Admission admission;
  private final ResourcePool pool;
  private final Steps steps;
  private final Function<PlannedFork, Reach> reaches;
  private final Predicate<PlannedFork> runsByClass;

  /** The running jobs that have not yet come to {@link #withdraw} others. */
  private final List<Entry> mayYetTakeOver = new ArrayList<>();

  private final List<Reach> runningReaches = new ArrayList<>();
  private final Map<Line, NavigableMap<Long, Waiting>> lines = new HashMap<>();
  private final NavigableMap<Long, Line> heads = new TreeMap<>();
  private long earliest;
  private int waiting;
  private int running;
  private int building;
  private int done;
  private boolean closed;

  JobQueue(
      List<Queued> first,
      int slots,
      ResourcePool pool,
      Steps steps,
      Function<PlannedFork, Reach> reaches,
      Predicate<PlannedFork> runsByClass) {
    this.runsByClass = runsByClass;
    this.admission = new Admission(1, slots, pool);
    this.steps = steps;
    this.reaches = reaches;
    this.pool = pool;
    add(first);
  }

  private void addFirst(Queued queued, PlannedFork planned, Admission.Claim claim) {
    Line key = new Line(claim, queued.plan(), reaches.apply(queued.job().fork()));
    insert(key, new Waiting(--earliest, queued.job(), planned));
  }

  private void insert(Line key, Waiting job) {
    NavigableMap<Long, Waiting> line = lines.computeIfAbsent(key, unused -> new TreeMap<>());
    if (!line.isEmpty()) {
      heads.remove(line.firstKey());
    }
    line.put(job.turn(), job);
    heads.put(line.firstKey(), key);
    waiting++;
  }

  /** Adds planned forks, at the start or from a running job. They are next, in their order. */
  synchronized void add(List<Queued> ready) {
    for (int i = ready.size() - 1; i >= 0; i--) {
      PlannedFork fork = ready.get(i).job().fork();
      addFirst(ready.get(i), fork, Admission.Claim.of(fork, pool));
    }
  }

  /** Waits for a job that may start; null when there will be no more. */
  synchronized @Nullable Entry take() {
    while (!closed) {
      Entry entry = poll();
      if (entry != null || running + building == 0) {
        return entry;
      }
      try {
        wait();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        break;
      }
    }
    return null;
  }

  /** A job that may start now, if there is one. */
  synchronized @Nullable Entry poll() {
    int tried = 0;
    for (Map.Entry<Long, Line> head = heads.firstEntry();
        head != null;
        head = heads.higherEntry(head.getKey())) {
      Line key = head.getValue();
      Waiting next = requireNonNull(lines.get(key)).firstEntry().getValue();
      // The forks that have run since it was queued may have taught something about it.
      Reach reach = reaches.apply(next.job().fork());
      if (!reach.equals(key.reach())) {
        removeFirst(key);
        key = new Line(key.claim(), key.plan(), reach);
        insert(key, next);
      }
      if (!admission.hasSlotsFor(key.claim()) || ++tried > MOST_LINES_TRIED) {
        break;
      }
      if (!heads.containsKey(next.turn())
          || runningReaches.stream().anyMatch(reach::meets)
          || awaitsTakeOver(next)) {
        continue;
      }
      Optional<ClonePlan> plan = key.plan().map(own -> own.setting(reach.lateSettings()));
      Admission.Grant grant =
          admission.tryGrant(key.claim(), slot -> steps.next(plan, slot, this::lookAgain));
      if (grant != null) {
        Entry entry = new Entry(next.job(), next.planned(), grant, reach);
        if (grant.step() instanceof NextStep.BuildTemplate) {
          building++;
        } else {
          removeFirst(key);
          runningReaches.add(reach);
          mayYetTakeOver.add(entry);
          running++;
        }
        return entry;
      }
    }
    return null;
  }

  /** Given out now, it would start its class's application a second time. */
  private boolean awaitsTakeOver(Waiting next) {
    return mayYetTakeOver.stream()
            .anyMatch(entry -> ClassJoiner.mayTakeOver(entry, next.job(), next.planned()))
        && runsByClass.test(next.planned());
  }

  private void removeFirst(Line key) {
    NavigableMap<Long, Waiting> line = requireNonNull(lines.get(key));
    heads.remove(line.pollFirstEntry().getKey());
    if (!line.isEmpty()) {
      heads.put(line.firstKey(), key);
    }
    waiting--;
  }

  /** Takes out the waiting jobs that claim what this one has and that the test accepts. */
  synchronized List<Job> withdraw(Entry taker, BiPredicate<Job, PlannedFork> test) {
    Admission.Claim claim = taker.grant().claim();
    SortedMap<Long, Job> taken = new TreeMap<>();
    for (Line key : List.copyOf(heads.values())) {
      NavigableMap<Long, Waiting> line = requireNonNull(lines.get(key));
      heads.remove(line.firstKey());
      for (Waiting one :
          key.claim().equals(claim) ? List.copyOf(line.values()) : List.<Waiting>of()) {
        if (test.test(one.job(), one.planned())) {
          taken.put(one.turn(), one.job());
          line.remove(one.turn());
        }
      }
      if (!line.isEmpty()) {
        heads.put(line.firstKey(), key);
      }
    }
    waiting -= taken.size();
    mayYetTakeOver.removeIf(entry -> entry == taker);
    notifyAll();
    return List.copyOf(taken.values());
  }

  private synchronized void lookAgain() {
    notifyAll();
  }

  /** Ends the building of a template that was given out. */
  synchronized void finishBuilding(Entry entry) {
    admission.release(entry.grant());
    building--;
    notifyAll();
  }

  /**
   * Ends a job that was given out. Its follow-ups are next, in their order.
   *
   * @param retire whether its slot must not be used again
   */
  synchronized void finish(Entry entry, List<Queued> followUps, boolean retire) {
    for (int i = followUps.size() - 1; i >= 0; i--) {
      addFirst(followUps.get(i), entry.planned(), entry.grant().claim());
    }
    if (retire) {
      admission.retire(entry.grant());
    } else {
      admission.release(entry.grant());
    }
    runningReaches.remove(entry.reach());
    mayYetTakeOver.removeIf(other -> other == entry);
    running--;
    done++;
    notifyAll();
  }

  /** Gives out nothing more. */
  synchronized void close() {
    closed = true;
    notifyAll();
  }

  synchronized List<Job> left() {
    return lines.values().stream()
        .flatMap(line -> line.values().stream())
        .sorted(Comparator.comparingLong(Waiting::turn))
        .map(Waiting::job)
        .toList();
  }

  synchronized int done() {
    return done;
  }

  synchronized int total() {
    return done + running + waiting;
  }
}
