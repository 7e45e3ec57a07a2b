package dev.isorun.internal.fork.clone.setup;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.clone.plan.CannotClone;
import dev.isorun.internal.fork.touch.Touch;
import dev.isorun.internal.fork.touch.Touches;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A copy of the files that a set-up wrote. Its clones all know them by the same paths, so they are
 * put back before each clone starts.
 *
 * <p>In the set-up's temporary directory everything is made as it was. Elsewhere nothing is ever
 * deleted, and a file that the set-up only appended to keeps its later lines.
 */
final class SetUpFiles {
  private static final long MOST_BYTES = 1L << 30;

  /** {@code copy} is null for a directory. */
  private record Entry(
      @Nullable Path copy,
      Set<PosixFilePermission> permissions,
      FileTime modified,
      boolean exact) {}

  private final Path temporary;
  private final Path store;

  /** Parents sort before their children. */
  private final SortedMap<Path, Entry> entries = new TreeMap<>();

  private @Nullable Path inContention;
  private long bytes;

  /**
   * @param directory the template's, which takes the copies
   */
  SetUpFiles(Path directory, Path temporary, Touches touched) throws CannotClone {
    this.temporary = temporary;
    this.store = directory.resolve("saved");
    try {
      Files.createDirectory(store);
      for (Path path : contentsOfTemporary()) {
        save(path, true, false);
      }
      if (touched.all().contains(Touch.EVERYTHING)) {
        throw new CannotClone("not all that it does can be recorded");
      }
      Set<String> written = new HashSet<>(touched.names(Touch.Kind.OVERWRITTEN));
      written.addAll(touched.names(Touch.Kind.CHANGED));
      for (String path : touched.names(Touch.Kind.DELETED)) {
        if (!written.contains(path)) {
          throw new CannotClone(
              "it deletes " + path + ", which a later test would need done again");
        }
      }
      for (String log : touched.names(Touch.Kind.APPENDED)) {
        if (!written.contains(log)) {
          save(Path.of(log), false, true);
        }
      }
      for (String path : written) {
        save(Path.of(path), true, false);
      }
    } catch (IOException | UncheckedIOException | InvalidPathException e) {
      throw new CannotClone("the files that it wrote cannot be copied (" + e.getMessage() + ")");
    }
  }

  private List<Path> contentsOfTemporary() throws IOException {
    if (!Files.isDirectory(temporary)) {
      return List.of();
    }
    try (Stream<Path> tree = Files.walk(temporary)) {
      return tree.skip(1).toList();
    }
  }

  private void save(Path path, boolean exact, boolean log) throws IOException, CannotClone {
    if (!Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
      return;
    }
    PosixFileAttributes attributes =
        Files.readAttributes(path, PosixFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
    if (attributes.isOther()) {
      throw new CannotClone("it has made " + path + ", which is not a plain file");
    }
    Path copy = null;
    if (!attributes.isDirectory()) {
      bytes += attributes.size();
      if (bytes > MOST_BYTES) {
        throw new CannotClone("it writes over 1 GB of files");
      }
      copy =
          Files.copy(
              path, store.resolve(Integer.toString(entries.size())), LinkOption.NOFOLLOW_LINKS);
    }
    entries.put(
        path, new Entry(copy, attributes.permissions(), attributes.lastModifiedTime(), exact));
    if (!log && inContention == null) {
      inContention = path;
    }
  }

  /** A file that two clones at once could change or delete under each other. Logs do not count. */
  Optional<Path> firstInContention() {
    return Optional.ofNullable(inContention);
  }

  boolean usesTemporary() {
    return entries.keySet().stream().anyMatch(path -> path.startsWith(temporary));
  }

  /**
   * @throws CannotClone if a test has added a file to a directory that the set-up made elsewhere,
   *     since a set-up that ran again might have emptied it
   */
  synchronized void restore() throws IOException, CannotClone {
    Files.createDirectories(temporary);
    removeAdditions(temporary);
    for (Map.Entry<Path, Entry> saved : entries.entrySet()) {
      if (saved.getValue().copy() == null) {
        for (String name : requireNonNullElse(saved.getKey().toFile().list(), new String[0])) {
          if (!entries.containsKey(saved.getKey().resolve(name))) {
            throw new CannotClone(
                saved.getKey().resolve(name) + " has appeared in a directory that it made");
          }
        }
      }
    }
    for (Map.Entry<Path, Entry> saved : entries.entrySet()) {
      Path path = saved.getKey();
      Path copy = saved.getValue().copy();
      if (copy == null) {
        Files.createDirectories(path);
      } else if (!Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
        Files.createDirectories(path.getParent());
        Files.copy(copy, path, LinkOption.NOFOLLOW_LINKS);
      } else if (saved.getValue().exact()
          && !Files.isSymbolicLink(copy)
          && Files.mismatch(copy, path) >= 0) {
        // In place, since the template may have this very file open for reading.
        path.toFile().setWritable(true);
        try (OutputStream out = Files.newOutputStream(path)) {
          Files.copy(copy, out);
        }
      }
    }
    // Last, since a directory may have been made read-only.
    for (Map.Entry<Path, Entry> saved : entries.entrySet()) {
      if (saved.getValue().exact() && !Files.isSymbolicLink(saved.getKey())) {
        Files.setPosixFilePermissions(saved.getKey(), saved.getValue().permissions());
        Files.setLastModifiedTime(saved.getKey(), saved.getValue().modified());
      }
    }
  }

  /** Also removes what is no longer of the kind that it was, and links, which are made anew. */
  private void removeAdditions(Path directory) throws IOException {
    directory.toFile().setWritable(true);
    try (DirectoryStream<Path> children = Files.newDirectoryStream(directory)) {
      for (Path child : children) {
        Entry entry = entries.get(child);
        boolean isDirectory = Files.isDirectory(child, LinkOption.NOFOLLOW_LINKS);
        if (entry == null || isDirectory != (entry.copy() == null) || Files.isSymbolicLink(child)) {
          FileTrees.delete(child);
        } else if (isDirectory) {
          removeAdditions(child);
        }
      }
    }
  }
}
