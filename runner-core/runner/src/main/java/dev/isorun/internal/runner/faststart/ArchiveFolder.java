package dev.isorun.internal.runner.faststart;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.runner.support.AtomicFile;
import dev.isorun.internal.runner.support.Cache;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;

/**
 * The cache's folder for one JDK, set of options and list of jars. Every file in it is written
 * whole and then moved into place, so any number of runs can share it.
 */
public record ArchiveFolder(Path path) {
  private static final long CACHE_LIMIT = 1L << 30;
  private static final Duration RETRY_AFTER = Duration.ofHours(12);
  private static final Pattern ARCHIVE = Pattern.compile("(\\d+)-(\\p{XDigit}+)\\.jsa");

  /** A finished archive, and the length of the class list that it was made from. */
  public record Archive(Path file, int classes) {}

  static Path parentIn(Cache cache) {
    return cache.directory().resolve("archives");
  }

  /** Most recently used first. */
  public static List<ArchiveFolder> allIn(Cache cache) {
    return children(parentIn(cache)).stream()
        .map(folder -> Map.entry(-folder.lastModified(), folder))
        .sorted(Map.Entry.comparingByKey())
        .map(entry -> new ArchiveFolder(entry.getValue().toPath()))
        .toList();
  }

  /** The classes that forks were seen to load. */
  Path classList() {
    return path.resolve("classes.txt");
  }

  /** The test classes whose forks have been watched. */
  Path subjects() {
    return path.resolve("subjects.txt");
  }

  /** What {@link ArchiveBuilder} is to do. */
  Path recipe() {
    return path.resolve("recipe.txt");
  }

  Path failureNote() {
    return path.resolve("failure.txt");
  }

  /** Why the last attempt at an archive failed, unless it is time for another. */
  public Optional<String> failure() {
    long age = System.currentTimeMillis() - failureNote().toFile().lastModified();
    return age < RETRY_AFTER.toMillis()
        ? Optional.of(read(failureNote()).strip())
        : Optional.empty();
  }

  /** The largest archive whose bytes are still those that were written; damaged ones go. */
  public Optional<Archive> archive() {
    Archive best = null;
    for (File file : children(path)) {
      Matcher name = ARCHIVE.matcher(file.getName());
      if (!name.matches()) {
        continue;
      }
      if (!checksum(file.toPath()).equals(name.group(2))) {
        file.delete();
      } else if (best == null || Integer.parseInt(name.group(1)) > best.classes()) {
        best = new Archive(file.toPath(), Integer.parseInt(name.group(1)));
      }
    }
    return Optional.ofNullable(best);
  }

  /** Moves a new archive into place, in place of the earlier ones. */
  void publish(Path dumped, int classes) throws IOException {
    Path target = path.resolve(classes + "-" + checksum(dumped) + ".jsa");
    Files.move(dumped, target, StandardCopyOption.ATOMIC_MOVE);
    children(path).stream()
        .filter(file -> ARCHIVE.matcher(file.getName()).matches() && !file.equals(target.toFile()))
        .forEach(File::delete);
    Files.deleteIfExists(failureNote());
  }

  void markUsed() {
    path.toFile().setLastModified(System.currentTimeMillis());
  }

  public long bytes() {
    return children(path).stream().mapToLong(File::length).sum();
  }

  /** Removes the folders that were used longest ago, down to the limit. */
  static void prune(Cache cache) {
    prune(cache, CACHE_LIMIT);
  }

  static void prune(Cache cache, long limit) {
    long total = 0;
    for (ArchiveFolder folder : allIn(cache)) {
      total += folder.bytes();
      if (total > limit) {
        FileTrees.delete(folder.path());
      }
    }
  }

  /** Empty if it cannot be read: all that is kept here can be made again. */
  static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      return "";
    }
  }

  static void write(Path file, String text) throws IOException {
    AtomicFile.write(file, out -> out.write(text.getBytes(UTF_8)));
  }

  private static List<File> children(Path directory) {
    return List.of(requireNonNullElse(directory.toFile().listFiles(), new File[0]));
  }

  private static String checksum(Path file) {
    CRC32 crc = new CRC32();
    ByteBuffer buffer = ByteBuffer.allocateDirect(256 * 1024);
    try (FileChannel in = FileChannel.open(file)) {
      while (in.read(buffer.clear()) > 0) {
        crc.update(buffer.flip());
      }
    } catch (IOException e) {
      return "unreadable";
    }
    return Long.toHexString(crc.getValue());
  }
}
