package dev.isorun.internal.fork.clone.setup;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.clone.plan.CannotClone;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A copy of a set-up's temporary directory, which is made as it was before each clone starts. */
final class SetUpFiles {
  private static final long MOST_BYTES = 1L << 30;

  /** {@code copy} is null for a directory. */
  private record Entry(
      @Nullable Path copy, Set<PosixFilePermission> permissions, FileTime modified) {}

  private final Path temporary;

  /** Parents sort before their children. */
  private final SortedMap<Path, Entry> entries = new TreeMap<>();

  /**
   * @param store a new directory, which takes the copies
   */
  SetUpFiles(Path store, Path temporary) throws CannotClone {
    this.temporary = temporary;
    long bytes = 0;
    try (Stream<Path> tree = Files.walk(Files.createDirectories(temporary))) {
      Files.createDirectory(store);
      for (Path path : tree.skip(1).toList()) {
        PosixFileAttributes attributes =
            Files.readAttributes(path, PosixFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
        if (attributes.isOther()) {
          throw new CannotClone("it has made " + path + ", which is not a plain file");
        }
        bytes += attributes.size();
        if (bytes > MOST_BYTES) {
          throw new CannotClone("it writes over 1 GB of files");
        }
        Path copy =
            attributes.isDirectory()
                ? null
                : Files.copy(
                    path,
                    store.resolve(Integer.toString(entries.size())),
                    LinkOption.NOFOLLOW_LINKS);
        entries.put(path, new Entry(copy, attributes.permissions(), attributes.lastModifiedTime()));
      }
    } catch (IOException | UncheckedIOException e) {
      throw new CannotClone("the files that it wrote cannot be copied (" + e.getMessage() + ")");
    }
  }

  boolean isEmpty() {
    return entries.isEmpty();
  }

  synchronized void restore() throws IOException {
    Files.createDirectories(temporary);
    removeAdditions(temporary);
    for (Map.Entry<Path, Entry> saved : entries.entrySet()) {
      Path path = saved.getKey();
      Path copy = saved.getValue().copy();
      if (copy == null) {
        Files.createDirectories(path);
      } else if (!Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
        Files.copy(copy, path, LinkOption.NOFOLLOW_LINKS);
      } else if (Files.mismatch(copy, path) >= 0) {
        // In place, since the template may have this very file open.
        path.toFile().setWritable(true);
        try (OutputStream out = Files.newOutputStream(path)) {
          Files.copy(copy, out);
        }
      }
    }
    // Last, since a directory may have been made read-only.
    for (Map.Entry<Path, Entry> saved : entries.entrySet()) {
      if (!Files.isSymbolicLink(saved.getKey())) {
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
