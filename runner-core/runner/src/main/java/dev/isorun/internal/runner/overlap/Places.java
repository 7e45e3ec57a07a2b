package dev.isorun.internal.runner.overlap;

import dev.isorun.internal.fork.touch.Touch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The files and ports of {@link Touch}es, as people name them. */
final class Places {
  private static final String ALL = "all";

  private final String root;
  private final Set<String> freePorts = new HashSet<>();
  private final List<String> freePaths = new ArrayList<>();
  private final boolean allFree;

  /**
   * @param free where the user lets forks overlap: ports, paths from {@code root}, or "all"
   */
  Places(Path root, List<String> free) {
    this.root = withoutLinks(root) + "/";
    this.allFree = free.stream().anyMatch(ALL::equalsIgnoreCase);
    for (String place : free) {
      if (place.matches("\\d{1,5}")) {
        freePorts.addAll(List.of("tcp:" + place, "udp:" + place));
      } else {
        // A fork that goes through a link touches both names.
        freePaths.add(root.resolve(place).normalize().toString());
        freePaths.add(withoutLinks(root.resolve(place)));
      }
    }
  }

  private static String withoutLinks(Path path) {
    try {
      return path.toFile().getCanonicalPath();
    } catch (IOException e) {
      return path.toString();
    }
  }

  boolean areAllFree() {
    return allFree;
  }

  /** Whether forks have to be kept apart at it. */
  boolean isGuarded(Touch touch) {
    for (String path : freePaths) {
      if (touch.name().equals(path) || touch.name().startsWith(path + "/")) {
        return false;
      }
    }
    return touch.kind().isShared() && !freePorts.contains(touch.name());
  }

  /** One line on two touches that meet. */
  String describe(Touch one, Touch other) {
    if (one.equals(Touch.EVERYTHING) || other.equals(Touch.EVERYTHING)) {
      return "some forks run alone, because not all that they do can be seen, such as a static"
          + " program; --overlap-at all lets them run beside others";
    }
    String name = one.name();
    String place = name;
    if (name.startsWith("/")) {
      place = name.startsWith(root) ? name.substring(root.length()) : name;
      place = name.endsWith("/") ? "the directory " + (place.isEmpty() ? "." : place) : place;
    } else if (!name.startsWith("unix:")) {
      place = (name.startsWith("udp:") ? "UDP port " : "port ") + name.substring("tcp:".length());
    }
    boolean server = one.kind() == Touch.Kind.CONNECTED && other.kind() == Touch.Kind.CONNECTED;
    return "forks take turns at " + (server ? "the server on " : "") + place;
  }
}
