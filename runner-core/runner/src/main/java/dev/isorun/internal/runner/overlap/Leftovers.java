package dev.isorun.internal.runner.overlap;

import dev.isorun.internal.fork.touch.Touch;
import java.io.File;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What an attempt leaves behind, should it be discarded. The files that it has made can be removed.
 * A change to an older file, a log or a server lasts: isorun could not tell it from another's.
 * Guarded by the {@link Referee}.
 */
final class Leftovers {
  private final Seat seat;
  private final Set<String> made = new HashSet<>();
  private final Set<String> deleted = new HashSet<>();
  private final Set<String> read = new HashSet<>();

  /** The files whose size and age it may have learnt before it used them. */
  private final Set<String> measured = new HashSet<>();

  /** How it first used each file's content. Only a read or a change shows it the older one. */
  private final Map<String, Touch.Kind> firstUse = new HashMap<>();

  Leftovers(Seat seat) {
    this.seat = seat;
  }

  /** Call with each of the attempt's touches, in their order. */
  void notice(Touch touch) {
    if (touch.kind() == Touch.Kind.READ || touch.kind().isChange()) {
      firstUse.putIfAbsent(touch.name(), touch.kind());
    }
    switch (touch.kind()) {
      case READ -> read.add(touch.name());
      case LOOKED -> {
        if (!firstUse.containsKey(touch.name())) {
          measured.add(touch.name());
        }
      }
      case DELETED -> deleted.add(touch.name());
      case CREATED -> {
        // Unless it takes the place of an older one.
        if (!deleted.contains(touch.name())) {
          made.add(touch.name());
        }
      }
      default -> {}
    }
  }

  /** Its changes that the next attempt could tell, and that cannot be undone. */
  Stream<Touch> lasting() {
    return seat.changes().filter(this::lasts);
  }

  private boolean lasts(Touch change) {
    String name = change.name();
    return switch (change.kind()) {
      case TREE -> true;
      case CONNECTED -> !seat.isOwnServer(name);
      case CHANGED, DELETED -> !made.contains(name);
      case OVERWRITTEN ->
          !made.contains(name)
              && (measured.contains(name) || (read.contains(name) && !isReplaced(name)));
      case APPENDED -> read.contains(name);
      default -> false;
    };
  }

  /** Whether it began by dropping the file's content, as the next attempt will. */
  private boolean isReplaced(String name) {
    return firstUse.get(name) == Touch.Kind.OVERWRITTEN || firstUse.get(name) == Touch.Kind.DELETED;
  }

  /** Whether it has read back its own lines among another fork's, which explains a failure. */
  private boolean isMixedLog(String name) {
    return firstUse.get(name) == Touch.Kind.APPENDED
        && (seat.spoiled.containsKey(name)
            || seat.entangled.stream()
                .anyMatch(other -> other != seat && other.touchesOf(name).findAny().isPresent()));
  }

  /** Whether the touch that it asks for would be its first lasting change to a file. */
  boolean wouldBeFirst(Touch asked) {
    return lasts(asked)
        && (asked.kind() == Touch.Kind.TREE || new File(asked.name()).exists())
        && lasting().findAny().isEmpty();
  }

  /** A file that it may have given the content which the next attempt expects. */
  Optional<String> rewritten() {
    return lasting()
        .filter(change -> change.kind() != Touch.Kind.CONNECTED)
        .filter(change -> !isReplaced(change.name()) && !isMixedLog(change.name()))
        .map(change -> change.name().isEmpty() ? "files that isorun cannot see" : change.name())
        .findFirst();
  }

  /**
   * Removes what it has made, since the next attempt would otherwise pass on a snapshot that this
   * one wrote as it failed. All stays if it has changed an older file, of which a new one may be
   * the only copy. Call while it still holds its places, and none of its processes runs.
   */
  void remove(List<Seat> running) {
    if (lasting()
        .map(Touch::kind)
        .allMatch(kind -> kind == Touch.Kind.CONNECTED || kind == Touch.Kind.APPENDED)) {
      made.stream()
          .filter(path -> isOwn(path) && !isInUse(path, running))
          .sorted(Comparator.reverseOrder())
          .forEach(path -> new File(path).delete());
    }
  }

  /** Other forks may have written to a log, or to a file that this one has only overwritten. */
  private boolean isOwn(String path) {
    List<Touch.Kind> kinds = seat.touchesOf(path).map(Touch::kind).toList();
    return !kinds.isEmpty()
        && !kinds.contains(Touch.Kind.APPENDED)
        && (made.contains(new File(path).getParent())
            || kinds.stream()
                .anyMatch(kind -> kind != Touch.Kind.CREATED && kind != Touch.Kind.OVERWRITTEN));
  }

  private boolean isInUse(String path, List<Seat> running) {
    return running.stream()
        .anyMatch(other -> other != seat && other.touchesOf(path).findAny().isPresent());
  }

  /** A file that it has made and that has stayed, although the next attempt could tell. */
  Optional<String> kept() {
    return made.stream().filter(path -> isOwn(path) && new File(path).isFile()).findAny();
  }
}
