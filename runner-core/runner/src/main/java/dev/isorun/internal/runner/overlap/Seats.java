package dev.isorun.internal.runner.overlap;

import dev.isorun.internal.fork.touch.Touch;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The running forks, and which is in whose way. Guarded by the {@link Referee}. */
final class Seats {
  /** A fork that is in another's way, and what it has touched to be so. */
  record Block(Seat holder, Touch held) {}

  /** The oldest first. */
  final List<Seat> running = new ArrayList<>();

  /** The number of the fork that has started last. */
  int newest;

  void add(Seat seat) {
    seat.number = ++newest;
    running.add(seat);
    seat.recording.number(seat.number, running.get(0).number);
    if (running.stream().anyMatch(Seat::concernsTrees)) {
      seat.recording.askAlways();
    }
  }

  void catchUp() {
    running.forEach(Seat::catchUp);
  }

  void askAlways() {
    running.forEach(seat -> seat.recording.askAlways());
  }

  boolean isAnyBlocked() {
    for (Seat seat : running) {
      if (!seat.blocked.isEmpty()) {
        return true;
      }
    }
    return false;
  }

  List<Block> blocks(Seat seat, Touch wanted) {
    List<Block> blocks = new ArrayList<>();
    for (Seat other : running) {
      if (other != seat
          && !seat.entangled.contains(other)
          && seat.party.isKeptApartFrom(other.party)) {
        other.heldAgainst(wanted).ifPresent(held -> blocks.add(new Block(other, held)));
      }
    }
    return blocks;
  }

  /** The forks that wait for each other in a circle with this one, which is first; or none. */
  List<Seat> deadlockOf(Seat seat) {
    List<Seat> circle = new ArrayList<>();
    waitsFor(seat, seat, new HashSet<>(), circle);
    return circle;
  }

  private boolean waitsFor(Seat from, Seat target, Set<Seat> visited, List<Seat> way) {
    if (from.recording.isStopped() || !visited.add(from)) {
      return false;
    }
    for (Touch touch : from.asked()) {
      for (Block block : blocks(from, touch)) {
        if (block.holder() == target || waitsFor(block.holder(), target, visited, way)) {
          way.add(0, from);
          return true;
        }
      }
    }
    return false;
  }
}
