package dev.isorun.internal.runner.overlap;

import dev.isorun.internal.fork.touch.Touch;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/**
 * The forks that wait to start, until what they reserve is free. Others may overtake a waiting
 * fork, but not for ever. Guarded by the {@link Referee}.
 */
final class Entrance {
  private final Seats seats;
  private final List<Seat> waiting = new ArrayList<>();

  Entrance(Seats seats) {
    this.seats = seats;
  }

  void add(Seat seat) {
    waiting.add(seat);
  }

  void remove(Seat seat) {
    waiting.remove(seat);
  }

  /** Gives a waiting fork its place among the running ones, if it may start now. */
  boolean tryEnter(Seat seat) {
    if (wouldDelayAnother(seat) || !isFree(seat)) {
      seat.newestAtBlock = Math.min(seat.newestAtBlock, seats.newest);
      return false;
    }
    seat.newestAtBlock = Integer.MAX_VALUE;
    seats.add(seat);
    return true;
  }

  private boolean wouldDelayAnother(Seat seat) {
    for (Seat other : seats.running) {
      if (seat.party.isKeptApartFrom(other.party)
          && (other.holdsEverything() || isOvertaken(other, other.asked()))) {
        return true;
      }
    }
    for (Seat earlier : waiting.subList(0, waiting.indexOf(seat))) {
      if (isOvertaken(earlier, earlier.reserved)
          || new Reach(seat.party, seat.reserved)
              .meets(new Reach(earlier.party, earlier.reserved))) {
        return true;
      }
    }
    return false;
  }

  /** Whether it waits for a fork that started during its wait. */
  private boolean isOvertaken(Seat seat, Collection<Touch> wanted) {
    for (Touch touch : wanted) {
      if (seats.blocks(seat, touch).stream()
          .anyMatch(block -> block.holder().number > seat.newestAtBlock)) {
        return true;
      }
    }
    return false;
  }

  private boolean isFree(Seat seat) {
    if (seat.reserved.isEmpty()) {
      return true;
    }
    if (seat.concernsTrees()) {
      seats.askAlways();
    }
    seats.catchUp();
    return seat.reserved.stream().allMatch(touch -> seats.blocks(seat, touch).isEmpty());
  }
}
