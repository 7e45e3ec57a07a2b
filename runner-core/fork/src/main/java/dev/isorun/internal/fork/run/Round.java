package dev.isorun.internal.fork.run;

import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.TestOutcome;
import dev.isorun.internal.fork.process.EventReader;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.LogOffsets;
import dev.isorun.internal.worker.protocol.Message;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * The part of a JVM's life in which it runs a list of targets once. A JVM has one round, and one
 * more each time that it reruns failed tests.
 */
final class Round {
  final OutcomeTracker tracker;

  private final List<Target> targets;
  private final ForkFiles files;
  private final TestFork.Listener listener;
  private final LogOffsets start;
  private final long eventsBefore;
  private long events;

  Round(List<Target> targets, ForkFiles files, TestFork.Listener listener) {
    this(targets, files, listener, LogOffsets.START, 0);
  }

  private Round(
      List<Target> targets,
      ForkFiles files,
      TestFork.Listener listener,
      LogOffsets start,
      long eventsBefore) {
    this.tracker = new OutcomeTracker(targets, files, listener, start);
    this.targets = new ArrayList<>(targets);
    this.files = files;
    this.listener = listener;
    this.start = start;
    this.eventsBefore = eventsBefore;
    this.events = eventsBefore;
  }

  /** Call before any test has started. Returns all of its targets. */
  List<Target> add(List<Target> more) {
    targets.addAll(more);
    tracker.want(more);
    return targets;
  }

  void on(Message event) {
    events++;
    tracker.on(event);
  }

  /** The round that begins after this event, which is the last one of this round. */
  Round next(List<Target> again, Message last) {
    return new Round(again, files, listener, start.advancedTo(last), events);
  }

  /**
   * Reports once more each outcome that {@link OutcomeTracker#revisions} changes. They are derived
   * again from the event file, because they are not kept in memory.
   *
   * @param closing how the tracker was closed
   */
  void revise(Consumer<OutcomeTracker> closing) throws IOException {
    if (tracker.revisions.isEmpty()) {
      return;
    }
    AtomicInteger numbers = new AtomicInteger();
    TestFork.Listener reviser =
        outcome -> {
          int number = numbers.getAndIncrement();
          TestOutcome revised =
              tracker.revisions.revise(number, number == tracker.outcomes() - 1, outcome);
          if (!revised.equals(outcome)) {
            listener.finished(revised);
          }
        };
    OutcomeTracker replay = new OutcomeTracker(targets, files, reviser, start);
    AtomicLong read = new AtomicLong();
    try (EventReader reader = new EventReader(files.events())) {
      reader.drain(
          event -> {
            if (read.incrementAndGet() > eventsBefore && read.get() <= events) {
              replay.on(event);
            }
          });
    }
    closing.accept(replay);
  }
}
