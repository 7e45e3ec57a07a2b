package dev.isorun.internal.runner.overlap;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.touch.Touch;
import dev.isorun.internal.fork.touch.Touches;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Undoes what a discarded attempt has done to files. The next attempt would otherwise pass on a
 * snapshot that this one wrote as it failed, or fail to make a file again. Guarded by the {@link
 * Referee}.
 */
final class Leftovers {
  private static final int MOST_KEPT_BYTES = 4 << 20;

  private final Seat seat;

  /** The files that it has read and then changed, as they were before. */
  private final Map<String, byte[]> originals = new HashMap<>();

  private long keptBytes;
  private volatile @Nullable String remaining;

  Leftovers(Seat seat) {
    this.seat = seat;
  }

  /** Call before the attempt goes on with a touch. */
  void keepOriginal(Touch touch) {
    if (!touch.kind().isChange()
        || seat.touchesOf(touch.name()).noneMatch(own -> own.kind() == Touch.Kind.READ)
        || seat.touchesOf(touch.name()).anyMatch(own -> own.kind().isChange())) {
      return;
    }
    try {
      Path file = Path.of(touch.name());
      if (Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)
          && keptBytes + Files.size(file) <= MOST_KEPT_BYTES) {
        byte[] original = Files.readAllBytes(file);
        originals.put(touch.name(), original);
        keptBytes += original.length;
      }
    } catch (IOException | InvalidPathException e) {
      // Nothing is undone then.
    }
  }

  /**
   * Call while the attempt still holds its places, and none of its processes runs. It does nothing
   * unless each older file can be put back, since a new file may be the only copy of one.
   */
  void undo(List<Seat> running) {
    Set<String> made = new HashSet<>();
    Set<String> altered = new HashSet<>();
    Touches touched = seat.recording.touches();
    for (Touch change : seat.changes().toList()) {
      String name = change.name();
      switch (change.kind()) {
        case TREE -> {
          remaining = name.isEmpty() ? "files that isorun cannot see" : name;
          return;
        }
        case CREATED -> {
          // Unless it takes the place of an older one.
          if (seat.touchesOf(name)
              .takeWhile(own -> !own.equals(change))
              .noneMatch(own -> own.kind() == Touch.Kind.DELETED)) {
            made.add(name);
          }
        }
        case CHANGED, DELETED -> altered.add(name);
        case OVERWRITTEN, APPENDED -> {
          if (touched.has(Touch.Kind.READ, name)) {
            altered.add(name);
          }
        }
        default -> {}
      }
    }
    altered.removeAll(made);
    if (altered.stream().allMatch(path -> originals.containsKey(path) && !isInUse(path, running))
        && putBack(altered)) {
      made.stream()
          .filter(path -> isOwn(path, made) && !isInUse(path, running))
          .sorted(Comparator.reverseOrder())
          .forEach(path -> new File(path).delete());
    } else {
      remaining = Collections.min(altered);
    }
  }

  /** A path that {@link #undo} has had to leave changed; null if there is none. */
  @Nullable String remaining() {
    return remaining;
  }

  private boolean putBack(Set<String> paths) {
    try {
      for (String path : paths) {
        Files.write(Path.of(path), requireNonNull(originals.get(path)));
      }
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  /** Other forks may have written to a log, or to a file that this one has only overwritten. */
  private boolean isOwn(String path, Set<String> made) {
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
}
