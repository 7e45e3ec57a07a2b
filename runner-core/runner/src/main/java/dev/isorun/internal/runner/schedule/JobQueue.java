package dev.isorun.internal.runner.schedule;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.launch.ResourcePool;
import dev.isorun.internal.runner.plan.PlannedFork;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The jobs that wait to be admitted. A running job may add more, so empty is not yet the end.
 *
 * <p>Jobs with equal claims wait in one line, and only the heads of lines are looked at, so the
 * time to pick one does not grow with the plan. A job that waits for a GPU or a lock is overtaken;
 * one that waits for slots is not, or a wide test would never get its turn.
 */
final class JobQueue {
  private static final int MOST_LINES_TRIED = 256;

  /** An admitted job, and the planned fork that it is or stems from. */
  record Entry(Job job, PlannedFork planned, Admission.Grant grant) {}

  private record Waiting(long turn, Job job, PlannedFork planned) {}

  private final Admission admission;
  private final Map<Admission.Claim, Deque<Waiting>> lines = new HashMap<>();
  private final SortedMap<Long, Admission.Claim> heads = new TreeMap<>();
  private long earliest;
  private int waiting;
  private int running;
  private int done;
  private boolean closed;

  JobQueue(List<Job> first, int slots, ResourcePool pool) {
    this.admission = new Admission(1, slots, pool);
    for (int i = first.size() - 1; i >= 0; i--) {
      Job job = first.get(i);
      addFirst(job, job.fork(), Admission.Claim.of(job.fork(), pool));
    }
  }

  private void addFirst(Job job, PlannedFork planned, Admission.Claim claim) {
    Deque<Waiting> line = lines.computeIfAbsent(claim, key -> new ArrayDeque<>());
    if (!line.isEmpty()) {
      heads.remove(line.getFirst().turn());
    }
    line.addFirst(new Waiting(--earliest, job, planned));
    heads.put(earliest, claim);
    waiting++;
  }

  /** Waits for a job that may start; null when there will be no more. */
  synchronized @Nullable Entry take() {
    while (!closed) {
      Entry entry = poll();
      if (entry != null || running == 0) {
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
    for (Admission.Claim claim : heads.values()) {
      if (!admission.hasSlotsFor(claim) || ++tried > MOST_LINES_TRIED) {
        break;
      }
      Admission.Grant grant = admission.tryGrant(claim);
      if (grant != null) {
        Deque<Waiting> line = requireNonNull(lines.get(claim));
        Waiting next = line.removeFirst();
        heads.remove(next.turn());
        if (!line.isEmpty()) {
          heads.put(line.getFirst().turn(), claim);
        }
        waiting--;
        running++;
        return new Entry(next.job(), next.planned(), grant);
      }
    }
    return null;
  }

  /**
   * Ends a job that was given out. Its follow-ups are next, in their order.
   *
   * @param retire whether its slot must not be used again
   */
  synchronized void finish(Entry entry, List<Job> followUps, boolean retire) {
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
