package dev.isorun.internal.runner.schedule;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.clone.NextStep;
import dev.isorun.internal.fork.clone.plan.ClonePlan;
import dev.isorun.internal.fork.launch.ResourcePool;
import dev.isorun.internal.runner.plan.PlannedFork;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The jobs that wait to be admitted. A running job may add more, so empty is not yet the end.
 *
 * <p>Jobs with equal claims and equal plans for their clones wait in one line, and only the heads
 * of lines are looked at, so the time to pick one does not grow with the plan. A job that waits for
 * a GPU, a lock, a template or a shared set-up is overtaken; one that waits for slots is not, or a
 * wide test would never get its turn.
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
  record Entry(Job job, PlannedFork planned, Admission.Grant grant) {}

  private record Line(Admission.Claim claim, Optional<ClonePlan> plan) {}

  private record Waiting(long turn, Job job, PlannedFork planned) {}

  private final Admission admission;
  private final Steps steps;
  private final Map<Line, Deque<Waiting>> lines = new HashMap<>();
  private final SortedMap<Long, Line> heads = new TreeMap<>();
  private long earliest;
  private int waiting;
  private int running;
  private int building;
  private int done;
  private boolean closed;

  JobQueue(List<Queued> first, int slots, ResourcePool pool, Steps steps) {
    this.admission = new Admission(1, slots, pool);
    this.steps = steps;
    for (int i = first.size() - 1; i >= 0; i--) {
      PlannedFork fork = first.get(i).job().fork();
      addFirst(first.get(i), fork, Admission.Claim.of(fork, pool));
    }
  }

  private void addFirst(Queued queued, PlannedFork planned, Admission.Claim claim) {
    Line key = new Line(claim, queued.plan());
    Deque<Waiting> line = lines.computeIfAbsent(key, unused -> new ArrayDeque<>());
    if (!line.isEmpty()) {
      heads.remove(line.getFirst().turn());
    }
    line.addFirst(new Waiting(--earliest, queued.job(), planned));
    heads.put(earliest, key);
    waiting++;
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
    for (Line key : heads.values()) {
      if (!admission.hasSlotsFor(key.claim()) || ++tried > MOST_LINES_TRIED) {
        break;
      }
      Admission.Grant grant =
          admission.tryGrant(key.claim(), slot -> steps.next(key.plan(), slot, this::lookAgain));
      if (grant != null) {
        Waiting next = requireNonNull(lines.get(key)).getFirst();
        if (grant.step() instanceof NextStep.BuildTemplate) {
          building++;
        } else {
          removeFirst(key);
          running++;
        }
        return new Entry(next.job(), next.planned(), grant);
      }
    }
    return null;
  }

  private void removeFirst(Line key) {
    Deque<Waiting> line = requireNonNull(lines.get(key));
    heads.remove(line.removeFirst().turn());
    if (!line.isEmpty()) {
      heads.put(line.getFirst().turn(), key);
    }
    waiting--;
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
        .flatMap(Deque::stream)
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
