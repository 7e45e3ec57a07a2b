package dev.isorun.internal.runner.overlap;

import dev.isorun.internal.fork.touch.Touch;
import dev.isorun.internal.fork.touch.Touches;
import java.io.File;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Removes the files and directories that a discarded attempt has made. The next attempt would
 * otherwise pass on a snapshot that this one wrote as it failed, or fail to make a file again.
 */
final class Leftovers {
  private Leftovers() {}

  /** Call while the attempt still holds its places, and none of its processes runs. */
  static void remove(Seat discarded, List<Seat> running) {
    Set<String> made = madeBy(discarded);
    made.stream()
        .filter(path -> isOwn(path, discarded, made) && !isInUse(path, discarded, running))
        .sorted(Comparator.reverseOrder())
        .forEach(path -> new File(path).delete());
  }

  /** None if it has also changed an older file, of which a new one may be the only copy. */
  private static Set<String> madeBy(Seat seat) {
    Set<String> made = new HashSet<>();
    List<Touch> changes = seat.changes().toList();
    for (Touch change : changes) {
      if (change.kind() == Touch.Kind.CREATED) {
        made.add(change.name());
      } else if (change.kind() == Touch.Kind.TREE
          || (change.kind() == Touch.Kind.DELETED && !made.contains(change.name()))) {
        return Set.of();
      }
    }
    Touches touched = seat.recording.touches();
    boolean altersOlder =
        changes.stream()
            .filter(change -> !made.contains(change.name()))
            .anyMatch(
                change ->
                    change.kind() == Touch.Kind.CHANGED
                        || (change.kind() == Touch.Kind.OVERWRITTEN
                            && touched.has(Touch.Kind.READ, change.name())));
    return altersOlder ? Set.of() : made;
  }

  /** Other forks may have written to a log, or to a file that this one has only overwritten. */
  private static boolean isOwn(String path, Seat seat, Set<String> made) {
    List<Touch.Kind> kinds = seat.touchesOf(path).map(Touch::kind).toList();
    return !kinds.isEmpty()
        && !kinds.contains(Touch.Kind.APPENDED)
        && (made.contains(new File(path).getParent())
            || kinds.stream()
                .anyMatch(kind -> kind != Touch.Kind.CREATED && kind != Touch.Kind.OVERWRITTEN));
  }

  private static boolean isInUse(String path, Seat discarded, List<Seat> running) {
    return running.stream()
        .anyMatch(other -> other != discarded && other.touchesOf(path).findAny().isPresent());
  }
}
