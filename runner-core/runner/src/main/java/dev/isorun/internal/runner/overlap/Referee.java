package dev.isorun.internal.runner.overlap;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.touch.Board;
import dev.isorun.internal.fork.touch.LoggedTouch;
import dev.isorun.internal.fork.touch.Touch;
import dev.isorun.internal.runner.overlap.Seats.Block;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a fork may go on with a touch. Thread-safe.
 *
 * <p>A fork holds whatever it has touched until it ends, so the forks that count could as well have
 * run one after the other. One that would meet another is stopped before the touch. If it has
 * changed nothing so far it is started again later, and if it has it waits, since ending it could
 * leave files half changed. Where waiting will not do, it is discarded and left to end by itself.
 * It is then refused at any further server, which would otherwise see its tests twice, and stopped
 * if it would make its first lasting change.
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

  private final Board board;
  private final Witness witness;
  private final Seats seats = new Seats();
  private final Entrance entrance = new Entrance(seats);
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
          while (seats.running.isEmpty() && !closed) {
            wait();
          }
          if (closed) {
            return;
          }
          long asked = board.questions();
          if (asked != answered || seats.isAnyBlocked()) {
            pause = asked != answered ? SHORTEST_PAUSE_NANOS : pause;
            answered = asked;
            answerAll();
          }
        } catch (IOException | InterruptedException | RuntimeException e) {
          failure = new SetupException("cannot keep forks apart: " + e.getMessage(), e);
          seats.running.forEach(seat -> seat.recording.stop());
          return;
        }
      }
    }
  }

  /** Waits until what the seat reserves is free. Returns false if the run is ending instead. */
  synchronized boolean enter(Seat seat, BooleanSupplier stopping) throws IOException {
    for (Touch touch : seat.reserved) {
      if (touch.kind().isChange()) {
        board.reserve(touch.name());
      }
    }
    entrance.add(seat);
    try {
      while (failure == null) {
        if (entrance.tryEnter(seat)) {
          return true;
        }
        if (stopping.getAsBoolean()) {
          return false;
        }
        wait(50);
      }
      throw failure;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    } finally {
      entrance.remove(seat);
      notifyAll();
    }
  }

  private void answerAll() {
    Map<Seat, List<LoggedTouch>> questions = new LinkedHashMap<>();
    seats.running.forEach(seat -> questions.put(seat, seat.catchUp()));
    if (seats.running.stream().anyMatch(Seat::concernsTrees)) {
      seats.askAlways();
    }
    // Again, since a log that was read before a question came may lack what that one meets.
    if (questions.values().stream().anyMatch(asked -> !asked.isEmpty())) {
      seats.catchUp();
    }
    questions.forEach((seat, asked) -> asked.forEach(question -> answer(seat, question)));
    for (Seat seat : seats.running) {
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
    if (seat.isNewServer(touch) && seat.recording.isDiscarded()) {
      reply(seat, question, false);
      return;
    }
    if (seat.recording.isDiscarded() && seat.leftovers.wouldBeFirst(touch)) {
      seat.recording.stop();
      return;
    }
    List<Block> blocks = seat.minds(touch) ? seats.blocks(seat, touch) : List.of();
    if (blocks.isEmpty()) {
      Seat.Write spoiled = seat.spoiled.get(touch.name());
      if (spoiled != null && touch.meets(spoiled.touch())) {
        witness.met(seat.party, touch, spoiled.writer(), spoiled.touch());
        seat.recording.discard();
      }
      reply(seat, question, true);
      return;
    }
    seat.newestAtBlock = Math.min(seat.newestAtBlock, seats.newest);
    long since = seat.blocked.computeIfAbsent(question, first -> System.nanoTime());
    // Within the grace, a connection may yet be refused, or a short fork end.
    if (System.nanoTime() - since < GRACE_NANOS) {
      return;
    }
    blocks.forEach(block -> noteMeeting(seat, touch, block));
    if (seat.tryStop(!question.leading)) {
      return;
    }
    // The tests go on while another thread waits. Even so, that is nearer to the plain way than a
    // second attempt on what this one has changed.
    if (!question.leading && seat.leftovers.lasting().findAny().isEmpty()) {
      seat.recording.discard();
    }
    List<Seat> circle = seats.deadlockOf(seat);
    if (!circle.isEmpty() && !tryGiveWay(circle)) {
      for (Seat waiting : circle) {
        waiting.recording.discard();
        waiting.entangled.addAll(circle);
      }
      answer(seat, question);
    }
  }

  /** Ends a deadlock at the cost of one attempt, if one can be stopped or refused. */
  private boolean tryGiveWay(List<Seat> circle) {
    for (Seat seat : circle) {
      for (Touch touch : seat.asked()) {
        seats.blocks(seat, touch).forEach(block -> noteMeeting(seat, touch, block));
      }
    }
    if (circle.stream().anyMatch(seat -> seat.tryStop(true))) {
      return true;
    }
    Optional<Seat> client =
        circle.stream().filter(seat -> seat.asked().stream().anyMatch(seat::isNewServer)).findAny();
    client.ifPresent(seat -> seat.recording.discard());
    return client.isPresent();
  }

  private void noteMeeting(Seat seat, Touch touch, Block block) {
    seat.recording.markDelayed();
    witness.met(seat.party, touch, block.holder().party, block.held());
  }

  private static void reply(Seat seat, LoggedTouch question, boolean allowed) {
    seat.blocked.remove(question);
    seat.recording.setWaiting(!seat.blocked.isEmpty());
    seat.recording.answer(question, allowed);
  }

  synchronized boolean hasLastingChange(Seat seat) {
    seat.catchUp();
    return seat.leftovers.lasting().findAny().isPresent();
  }

  /** Call when none of the fork's processes runs any more. */
  synchronized void leave(Seat seat) {
    try {
      if (seat.recording.isDiscarded() && seat.recording.hasChangedOutside()) {
        seats.catchUp();
        seat.leftovers.remove(seats.running);
      }
      if (seats.running.size() > 1 && seat.recording.hasChangedOutside()) {
        spoilOthers(seat);
      }
      for (Seat other : seats.running) {
        for (Touch touch : other.asked()) {
          seats.blocks(other, touch).stream()
              .filter(block -> block.holder() == seat)
              .forEach(block -> noteMeeting(other, touch, block));
        }
      }
    } finally {
      seats.running.remove(seat);
      notifyAll();
    }
    if (seats.isAnyBlocked()) {
      answerAll();
    }
  }

  /**
   * A fork may write a file that another has written or looked at, unless that goes on to read it.
   */
  private void spoilOthers(Seat ended) {
    seats.catchUp();
    for (Touch written : ended.changes().filter(Referee::isBlindWrite).toList()) {
      for (Seat other : seats.running) {
        if (other != ended
            && other.party.isKeptApartFrom(ended.party)
            && other.touchesOf(written.name()).findAny().isPresent()) {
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
