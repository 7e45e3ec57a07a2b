package dev.isorun.internal.worker.state;

import dev.isorun.internal.worker.protocol.Message;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The files in the working directory, and in a temporary directory that is the fork's own.
 *
 * <p>Other programs write in the working directory too, and their work must not be undone. A change
 * is only undone if its key was listed in an earlier fork, so it has happened twice while the
 * suspects ran. The key of a file that is overwritten includes its old contents for that reason.
 */
final class WatchedFiles {
  private static final String PREFIX = "file:";
  private static final String TEMPORARY = PREFIX + "${java.io.tmpdir}/";
  private static final int MOST_FILES = 50_000;
  private static final int LARGEST_COPY = 1 << 20;
  private static final int ALL_COPIES = 16 << 20;

  /** File systems round their times down, some to whole seconds. */
  private static final int CLOCK_SLACK_MS = 1000;

  /** By the start of the names of the files beneath them. */
  private final Map<String, File> roots = new LinkedHashMap<>();

  private final List<File> ignored = new ArrayList<>();
  private final long began = System.currentTimeMillis() - CLOCK_SLACK_MS;

  /** One file or directory, at one moment. */
  private static final class Entry {
    final Path path;
    final String name;
    final BasicFileAttributes attributes;

    /** Only kept of a small file that was written since the fork began. */
    byte @Nullable [] contents;

    Entry(Path path, String name) throws IOException {
      this.path = path;
      this.name = name;
      this.attributes =
          Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
    }

    /** Names in the temporary directory are often random. */
    String key() {
      return name.startsWith(TEMPORARY) ? Node.withoutRandomParts(name) : name;
    }

    FileTime modified() {
      return attributes.lastModifiedTime();
    }

    /** What is compared. A directory changes with its files, which have their own entries. */
    String stamp() {
      return attributes.isDirectory() ? "" : attributes.size() + " " + modified();
    }
  }

  /** Call before any test runs. Nothing beneath {@code ignored} is looked at. */
  WatchedFiles(File working, File temporary, Collection<String> ignored) {
    roots.put(PREFIX, working);
    String[] present = temporary.list();
    if (present != null && present.length == 0) {
      roots.put(TEMPORARY, temporary);
    }
    this.ignored.add(temporary);
    ignored.forEach(name -> this.ignored.add(new File(name)));
  }

  /** A listing, to be compared with a later one. */
  final class Listing {
    private final @Nullable Collection<String> keys;
    private final Map<Path, Entry> entries;

    private Listing(@Nullable Collection<String> keys) {
      this.keys = keys;
      this.entries = walk(keys);
      long room = ALL_COPIES;
      for (Entry entry : entries.values()) {
        if (entry.attributes.isRegularFile()
            && entry.modified().toMillis() >= began
            && entry.attributes.size() <= Math.min(room, LARGEST_COPY)) {
          room -= entry.attributes.size();
          entry.contents = contentsOf(entry.path);
        }
      }
    }

    /** Of a directory that has come or gone, only the directory itself is a change. */
    List<Change> changes() {
      Map<Path, Entry> now = walk(keys);
      Map<Path, Entry> all = new LinkedHashMap<>(entries);
      all.putAll(now);
      List<Change> changes = new ArrayList<>();
      all.forEach(
          (path, entry) -> {
            Entry before = entries.get(path);
            Entry after = now.get(path);
            Path parent = path.getParent();
            if (entries.containsKey(parent) == now.containsKey(parent)
                && (before == null || after == null || !before.stamp().equals(after.stamp()))
                && isCertain(before, after, now)) {
              changes.add(change(entry, before, after));
            }
          });
      return changes;
    }

    /** A file that is missing from a listing which was cut short may well have been there. */
    private boolean isCertain(@Nullable Entry before, @Nullable Entry after, Map<Path, Entry> now) {
      return (before != null || entries.size() < MOST_FILES)
          && (after != null || now.size() < MOST_FILES);
    }

    private Change change(Entry entry, @Nullable Entry before, @Nullable Entry after) {
      boolean overwritten = before != null && after != null;
      int checksum = Arrays.hashCode(before == null ? null : before.contents);
      String key = overwritten ? entry.key() + " " + checksum : entry.key();
      Message values =
          Change.describe(text(before), text(after))
              .with("detail", overwritten ? "overwritten" : null);
      return Change.named(
          ProbeProtocol.Origin.FILE, key, entry.name, values, () -> restore(entry.path, before));
    }

    private void restore(Path path, @Nullable Entry before) {
      try {
        if (before == null) {
          deleteIfNew(path);
        } else {
          writeBack(path);
        }
        Entry parent = entries.get(path.getParent());
        if (parent != null) {
          Files.setLastModifiedTime(parent.path, parent.modified());
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    private void writeBack(Path path) throws IOException {
      List<Entry> beneath = new ArrayList<>(entries.values());
      beneath.removeIf(entry -> !entry.path.startsWith(path));
      for (Entry entry : beneath) {
        if (entry.attributes.isDirectory()) {
          Files.createDirectories(entry.path);
        } else {
          Files.write(entry.path, Objects.requireNonNull(entry.contents, "no copy was kept"));
        }
      }
      for (Entry entry : beneath) {
        Files.setLastModifiedTime(entry.path, entry.modified());
      }
    }
  }

  /** Only the files on the way to {@code keys} and beneath them, or all if it is null. */
  Listing list(@Nullable Collection<String> keys) {
    return new Listing(keys);
  }

  /** Differs whenever the file with this key has changed. */
  List<String> stampsAt(String key) {
    List<String> stamps = new ArrayList<>();
    for (Entry entry : walk(Collections.singleton(key)).values()) {
      if (key.equals(entry.key()) || key.startsWith(entry.key() + " ")) {
        stamps.add(entry.stamp());
      }
    }
    return stamps;
  }

  /** Parents come before their children. */
  private Map<Path, Entry> walk(@Nullable Collection<String> keys) {
    Map<Path, Entry> entries = new LinkedHashMap<>();
    Queue<Map.Entry<String, File>> directories = new ArrayDeque<>();
    if (keys == null || keys.stream().anyMatch(key -> key.startsWith(PREFIX))) {
      directories.addAll(roots.entrySet());
    }
    while (!directories.isEmpty()) {
      Map.Entry<String, File> directory = directories.remove();
      File[] files = directory.getValue().listFiles();
      for (File file : files == null ? new File[0] : files) {
        Entry entry = entries.size() < MOST_FILES ? read(file, directory.getKey()) : null;
        if (entry != null && (keys == null || isRelated(entry.key(), keys))) {
          entries.put(entry.path, entry);
          if (entry.attributes.isDirectory()) {
            directories.add(new AbstractMap.SimpleEntry<>(entry.name + "/", file));
          }
        }
      }
    }
    return entries;
  }

  private static String text(@Nullable Entry entry) {
    if (entry == null) {
      return "absent";
    }
    return entry.attributes.isDirectory() ? "directory" : entry.attributes.size() + " bytes";
  }

  private static boolean isRelated(String key, Collection<String> keys) {
    return keys.stream().anyMatch(other -> other.startsWith(key) || key.startsWith(other + "/"));
  }

  private @Nullable Entry read(File file, String prefix) {
    try {
      return ignored.contains(file) || file.getName().equals(".git")
          ? null
          : new Entry(file.toPath(), prefix + file.getName());
    } catch (IOException | InvalidPathException goneOrUnreadable) {
      return null;
    }
  }

  private static byte @Nullable [] contentsOf(Path file) {
    try {
      return Files.readAllBytes(file);
    } catch (IOException goneOrUnreadable) {
      return null;
    }
  }

  /** An older file was moved here, and may be the only copy. */
  private void deleteIfNew(Path path) throws IOException {
    List<Path> beneath;
    try (Stream<Path> files = Files.walk(path)) {
      beneath = files.sorted(Comparator.reverseOrder()).collect(Collectors.toList());
    }
    for (Path file : beneath) {
      if (Files.getLastModifiedTime(file, LinkOption.NOFOLLOW_LINKS).toMillis() < began) {
        throw new IOException(file + " is older than this fork");
      }
    }
    for (Path file : beneath) {
      Files.delete(file);
    }
  }
}
