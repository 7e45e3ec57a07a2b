package dev.isorun.internal.runner.schedule;

import dev.isorun.internal.runner.plan.PlannedFork;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The jobs that wait for a slot. A running job may add more, so empty is not yet the end. */
final class JobQueue {
  /** A job, and the planned fork that it is or stems from. */
  record Entry(Job job, PlannedFork planned) {}

  private final Deque<Entry> waiting = new ArrayDeque<>();
  private int running;
  private int done;
  private boolean closed;

  JobQueue(List<PlannedFork> forks, int repeat) {
    for (int round = 0; round < repeat; round++) {
      forks.forEach(fork -> waiting.add(new Entry(Job.first(fork), fork)));
    }
  }

  /** Waits for a job; null when there will be no more. */
  synchronized @Nullable Entry take() {
    while (waiting.isEmpty() && running > 0 && !closed) {
      try {
        wait();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        return null;
      }
    }
    if (closed || waiting.isEmpty()) {
      return null;
    }
    running++;
    return waiting.poll();
  }

  /** Ends a job that {@link #take} gave out. Its follow-ups are next, in their order. */
  synchronized void finish(Entry entry, List<Job> followUps) {
    for (int i = followUps.size() - 1; i >= 0; i--) {
      waiting.addFirst(new Entry(followUps.get(i), entry.planned()));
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
    return waiting.stream().map(Entry::job).toList();
  }

  synchronized int done() {
    return done;
  }

  synchronized int total() {
    return done + running + waiting.size();
  }
}
