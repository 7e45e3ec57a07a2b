package dev.isorun.internal.runner.overlap;

import dev.isorun.internal.fork.touch.LoggedTouch;
import dev.isorun.internal.fork.touch.Recording;
import dev.isorun.internal.fork.touch.Touch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One attempt of a fork, and an index of what it has touched. Guarded by the {@link Referee}. */
final class Seat {
  record Write(Party writer, Touch touch) {}

  final Party party;
  final Recording recording;

  /** What it holds from its start, because it is expected to touch that. */
  final Set<Touch> reserved;

  /** The files that it has written, and that a fork which has ended wrote at the same time. */
  final Map<String, Write> spoiled = new HashMap<>();

  final Leftovers leftovers = new Leftovers(this);

  /** For each question that it is kept waiting on, since when, by {@link System#nanoTime}. */
  final Map<LoggedTouch, Long> blocked = new HashMap<>();

  /** The number of the newest fork when it began to wait, or {@link Integer#MAX_VALUE}. */
  int newestAtBlock = Integer.MAX_VALUE;

  /** The discarded forks that it may overlap, since they have waited for each other. */
  final Set<Seat> entangled = new HashSet<>();

  /** 0 until it may start. */
  int number;

  private final Predicate<Touch> counts;
  private final Map<String, List<LoggedTouch>> byName = new HashMap<>();
  private final List<LoggedTouch> trees = new ArrayList<>();
  private final List<LoggedTouch> changes = new ArrayList<>();
  private int known;

  Seat(Party party, Recording recording, Set<Touch> reserved, Predicate<Touch> counts) {
    this.party = party;
    this.recording = recording;
    this.counts = counts;
    this.reserved = reserved.stream().filter(counts).collect(Collectors.toSet());
  }

  /** Reads its log, and returns its open questions. */
  List<LoggedTouch> catchUp() {
    for (LoggedTouch logged : recording.readOn(known)) {
      known++;
      Touch touch = logged.touch;
      leftovers.notice(touch);
      if (touch.kind().isChange()) {
        changes.add(logged);
      }
      if (!minds(touch)) {
        continue;
      }
      List<LoggedTouch> same = byName.computeIfAbsent(touch.name(), name -> new ArrayList<>(2));
      if (touch.kind() == Touch.Kind.KNOCKED) {
        takeBackConnection(same);
      }
      if (touch.kind() != Touch.Kind.KNOCKED
          || same.stream().noneMatch(other -> other.touch.equals(touch))) {
        (touch.kind() == Touch.Kind.TREE ? trees : same).add(logged);
      }
    }
    return recording.questions();
  }

  private void takeBackConnection(List<LoggedTouch> same) {
    for (LoggedTouch earlier : same) {
      if (earlier.touch.kind() == Touch.Kind.CONNECTED && earlier.isCarriedOut()) {
        same.remove(earlier);
        changes.remove(earlier);
        return;
      }
    }
  }

  /** Whether a touch of its own can meet another fork. A call to its own server cannot. */
  boolean minds(Touch touch) {
    return touch.kind().isShared()
        && counts.test(touch)
        && !(touch.kind() == Touch.Kind.CONNECTED && isOwnServer(touch.name()));
  }

  boolean isOwnServer(String port) {
    return touchesOf(port)
        .anyMatch(own -> own.kind() == Touch.Kind.GIVEN || own.kind() == Touch.Kind.BOUND);
  }

  /** Whether the touch would be its first connection to a server outside it. */
  boolean isNewServer(Touch touch) {
    return touch.kind() == Touch.Kind.CONNECTED
        && minds(touch)
        && touchesOf(touch.name()).noneMatch(touch::equals);
  }

  /** What it has done to a name, without what it still asks for. */
  Stream<Touch> touchesOf(String name) {
    return carriedOut(byName.getOrDefault(name, List.of()).stream());
  }

  private static Stream<Touch> carriedOut(Stream<LoggedTouch> touches) {
    return touches.filter(LoggedTouch::isCarriedOut).map(logged -> logged.touch);
  }

  /** What it holds that another fork's touch would meet. */
  Optional<Touch> heldAgainst(Touch wanted) {
    if (wanted.equals(Touch.EVERYTHING)) {
      return Optional.of(wanted);
    }
    Stream<Touch> named =
        wanted.kind() == Touch.Kind.TREE
            ? carriedOut(byName.values().stream().flatMap(List::stream))
            : touchesOf(wanted.name());
    return Stream.of(named, carriedOut(trees.stream()), reserved.stream())
        .flatMap(touches -> touches)
        .filter(wanted::meets)
        .findFirst();
  }

  /** Whether it holds or wants paths that the board has no cell for. */
  boolean concernsTrees() {
    return !trees.isEmpty() || reserved.stream().anyMatch(own -> own.kind() == Touch.Kind.TREE);
  }

  boolean holdsEverything() {
    return reserved.contains(Touch.EVERYTHING)
        || (!trees.isEmpty() && carriedOut(trees.stream()).anyMatch(Touch.EVERYTHING::equals));
  }

  /** What it is kept waiting on. */
  List<Touch> asked() {
    return blocked.isEmpty()
        ? List.of()
        : blocked.keySet().stream().map(asked -> asked.touch).toList();
  }

  Stream<Touch> changes() {
    return carriedOut(changes.stream());
  }

  /** Stops the fork if that leaves no trace, other than lines in logs if that may be. */
  boolean tryStop(boolean despiteLogs) {
    Predicate<Touch> harmless =
        change ->
            change.kind() == Touch.Kind.GIVEN
                || change.kind() == Touch.Kind.BOUND
                || change.kind() == Touch.Kind.ENTRY
                || change.kind() == Touch.Kind.CREATED
                || (despiteLogs && change.kind() == Touch.Kind.APPENDED);
    if (!changes().allMatch(harmless)) {
      return false;
    }
    // Its other threads still run.
    recording.askAlways();
    catchUp();
    if (changes().allMatch(harmless)) {
      recording.stop();
    }
    return recording.isStopped();
  }
}
