package dev.isorun.internal.runner.overlap;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.touch.Board;
import dev.isorun.internal.fork.touch.LoggedTouch;
import dev.isorun.internal.fork.touch.Touch;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a fork may go on with a touch. Thread-safe.
 *
 * <p>A fork holds whatever it has touched until it ends, so the forks that count could as well have
 * run one after the other. One that would meet another is stopped before the touch. If it has
 * changed nothing so far it is started again later, and if it has it waits, since ending it could
 * leave files half changed. Forks that wait for each other are let through, and discarded.
 */
final class Referee {
  /** A wait that is no longer than a busy machine's stalls. */
  private static final long GRACE_NANOS = Duration.ofMillis(100).toNanos();

  private static final long LONGEST_PAUSE_NANOS = Duration.ofMillis(10).toNanos();
  private static final long SHORTEST_PAUSE_NANOS = 100_000;

  /** Is told when two forks have met, with a touch of each. */
  interface Witness {
    void met(Party one, Touch ofOne, Party other, Touch ofOther);
  }

  private record Block(Seat holder, Touch held) {}

  private final Board board;
  private final Witness witness;
  private final List<Seat> running = new ArrayList<>();
  private final List<Seat> entering = new ArrayList<>();
  private int forks;
  private boolean closed;
  private @Nullable RuntimeException failure;

  Referee(Board board, Witness witness) {
    this.board = board;
    this.witness = witness;
    Thread thread = new Thread(this::listen, "isorun-referee");
    thread.setDaemon(true);
    thread.start();
  }

  /** Forks can only write to memory, so this looks often, and more often just after a question. */
  private void listen() {
    long answered = 0;
    long pause = LONGEST_PAUSE_NANOS;
    while (true) {
      LockSupport.parkNanos(pause);
      pause = Math.min(LONGEST_PAUSE_NANOS, pause + pause / 8);
      synchronized (this) {
        try {
          while (running.isEmpty() && !closed) {
            wait();
          }
          if (closed) {
            return;
          }
          long asked = board.questions();
          if (asked != answered || isAnyBlocked()) {
            pause = asked != answered ? SHORTEST_PAUSE_NANOS : pause;
            answered = asked;
            answerAll();
          }
        } catch (IOException | InterruptedException | RuntimeException e) {
          failure = new SetupException("cannot keep forks apart: " + e.getMessage(), e);
          running.forEach(seat -> seat.recording.stop());
          return;
        }
      }
    }
  }

  private boolean isAnyBlocked() {
    for (Seat seat : running) {
      if (!seat.blocked.isEmpty()) {
        return true;
      }
    }
    return false;
  }

  /** Waits until what the seat reserves is free. Returns false if the run is ending instead. */
  synchronized boolean enter(Seat seat, BooleanSupplier stopping) throws IOException {
    for (Touch touch : seat.reserved) {
      if (touch.kind().isChange()) {
        board.reserve(touch.name());
      }
    }
    entering.add(seat);
    try {
      while (!mayEnter(seat)) {
        seat.newestAtBlock = Math.min(seat.newestAtBlock, forks);
        if (stopping.getAsBoolean()) {
          return false;
        }
        wait(50);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    } finally {
      entering.remove(seat);
      notifyAll();
    }
    seat.number = ++forks;
    seat.newestAtBlock = Integer.MAX_VALUE;
    running.add(seat);
    seat.recording.number(seat.number, running.get(0).number);
    if (running.stream().anyMatch(Seat::concernsTrees)) {
      seat.recording.setAsksAlways(true);
    }
    return true;
  }

  private boolean mayEnter(Seat seat) {
    if (failure != null) {
      throw failure;
    }
    for (Seat other : running) {
      if (seat.party.isKeptApartFrom(other.party)
          && (other.holdsEverything() || isOvertaken(other, other.asked()))) {
        return false;
      }
    }
    for (Seat earlier : entering.subList(0, entering.indexOf(seat))) {
      if (isOvertaken(earlier, earlier.reserved)
          || new Reach(seat.party, seat.reserved)
              .meets(new Reach(earlier.party, earlier.reserved))) {
        return false;
      }
    }
    if (seat.reserved.isEmpty()) {
      return true;
    }
    if (seat.concernsTrees()) {
      running.forEach(other -> other.recording.setAsksAlways(true));
    }
    running.forEach(Seat::catchUp);
    return seat.reserved.stream().allMatch(touch -> blocks(seat, touch).isEmpty());
  }

  /** Whether it waits for a fork that started during its wait. That could go on for ever. */
  private boolean isOvertaken(Seat waiting, Collection<Touch> wanted) {
    for (Touch touch : wanted) {
      if (blocks(waiting, touch).stream()
          .anyMatch(block -> block.holder().number > waiting.newestAtBlock)) {
        return true;
      }
    }
    return false;
  }

  private List<Block> blocks(Seat seat, Touch wanted) {
    List<Block> blocks = new ArrayList<>();
    for (Seat other : running) {
      if (other != seat && seat.party.isKeptApartFrom(other.party)) {
        other.heldAgainst(wanted).ifPresent(held -> blocks.add(new Block(other, held)));
      }
    }
    return blocks;
  }

  private void answerAll() {
    Map<Seat, List<LoggedTouch>> questions = new LinkedHashMap<>();
    running.forEach(seat -> questions.put(seat, seat.catchUp()));
    if (running.stream().anyMatch(Seat::concernsTrees)) {
      running.forEach(seat -> seat.recording.setAsksAlways(true));
    }
    // Again, since a log that was read before a question came may lack what that one meets.
    if (questions.values().stream().anyMatch(asked -> !asked.isEmpty())) {
      running.forEach(Seat::catchUp);
    }
    questions.forEach((seat, asked) -> asked.forEach(question -> answer(seat, question)));
    for (Seat seat : running) {
      seat.recording.setWaiting(!seat.blocked.isEmpty());
      if (seat.blocked.isEmpty()) {
        seat.newestAtBlock = Integer.MAX_VALUE;
      }
    }
  }

  private void answer(Seat seat, LoggedTouch question) {
    if (seat.recording.isStopped()) {
      return;
    }
    Touch touch = question.touch;
    List<Block> blocks = seat.minds(touch) ? blocks(seat, touch) : List.of();
    if (blocks.isEmpty()) {
      Seat.Write spoiled = seat.spoiled.get(touch.name());
      if (spoiled != null && touch.meets(spoiled.touch())) {
        witness.met(seat.party, touch, spoiled.writer(), spoiled.touch());
        seat.recording.discard();
      }
      allow(seat, question);
      return;
    }
    seat.newestAtBlock = Math.min(seat.newestAtBlock, forks);
    long since = seat.blocked.computeIfAbsent(question, first -> System.nanoTime());
    // Within the grace, a connection may yet be refused, or a short fork end.
    if (System.nanoTime() - since < GRACE_NANOS) {
      return;
    }
    blocks.forEach(block -> noteMeeting(seat, touch, block));
    boolean deadlocked = waitsFor(seat, seat, new HashSet<>());
    // Only the thread that runs the tests can wait without the others going on.
    boolean mayWait = question.leading && !deadlocked;
    if (tryStop(seat, !mayWait)) {
      return;
    }
    if (!mayWait) {
      seat.recording.discard();
    }
    if (deadlocked && blocks.stream().noneMatch(block -> tryStopWaiting(block.holder()))) {
      blocks.forEach(block -> block.holder().recording.discard());
      allow(seat, question);
    }
  }

  private boolean tryStopWaiting(Seat seat) {
    return !seat.blocked.isEmpty() && tryStop(seat, true);
  }

  private void noteMeeting(Seat seat, Touch touch, Block block) {
    seat.recording.markDelayed();
    witness.met(seat.party, touch, block.holder().party, block.held());
  }

  private static void allow(Seat seat, LoggedTouch question) {
    seat.blocked.remove(question);
    seat.recording.setWaiting(!seat.blocked.isEmpty());
    seat.recording.allow(question);
  }

  /** Stops a fork if it has left no trace, other than lines in logs if that may be. */
  private static boolean tryStop(Seat seat, boolean despiteLogs) {
    Predicate<Touch> harmless =
        change ->
            change.kind() == Touch.Kind.GIVEN
                || change.kind() == Touch.Kind.BOUND
                || change.kind() == Touch.Kind.ENTRY
                || (despiteLogs && change.kind() == Touch.Kind.APPENDED);
    if (!seat.changes().allMatch(harmless)) {
      return false;
    }
    // Its other threads still run.
    seat.recording.setAsksAlways(true);
    seat.catchUp();
    if (seat.changes().allMatch(harmless)) {
      seat.recording.stop();
    }
    return seat.recording.isStopped();
  }

  private boolean waitsFor(Seat from, Seat target, Set<Seat> visited) {
    return !from.recording.isStopped()
        && visited.add(from)
        && from.asked().stream()
            .flatMap(touch -> blocks(from, touch).stream())
            .anyMatch(
                block -> block.holder() == target || waitsFor(block.holder(), target, visited));
  }

  /** Call when none of the fork's processes runs any more. */
  synchronized void leave(Seat seat) {
    try {
      if (running.size() > 1 && seat.recording.hasChangedOutside()) {
        spoilOthers(seat);
      }
      for (Seat other : running) {
        for (Touch touch : other.asked()) {
          blocks(other, touch).stream()
              .filter(block -> block.holder() == seat)
              .forEach(block -> noteMeeting(other, touch, block));
        }
      }
    } finally {
      running.remove(seat);
      notifyAll();
    }
    if (isAnyBlocked()) {
      answerAll();
    }
  }

  /** Two forks may write one file, unless one of them goes on to read it. */
  private void spoilOthers(Seat ended) {
    running.forEach(Seat::catchUp);
    for (Touch written : ended.changes().filter(Referee::isBlindWrite).toList()) {
      for (Seat other : running) {
        if (other != ended
            && other.party.isKeptApartFrom(ended.party)
            && other.touchesOf(written.name()).anyMatch(Referee::isBlindWrite)) {
          other.spoiled.put(written.name(), new Seat.Write(ended.party, written));
        }
      }
    }
  }

  private static boolean isBlindWrite(Touch touch) {
    return touch.kind() == Touch.Kind.OVERWRITTEN || touch.kind() == Touch.Kind.APPENDED;
  }

  synchronized void close() {
    closed = true;
    notifyAll();
  }
}
