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
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.CRC32;

/**
 * The cache's folder for one JDK, set of options and list of jars. Every file in it is written
 * whole and then moved into place, so any number of runs can share it.
 */
public record ArchiveFolder(Path path) {
  private static final long CACHE_LIMIT = 1L << 30;
  private static final Duration RETRY_AFTER = Duration.ofHours(12);
  private static final String SUFFIX = ".jsa";
  private static final String LIST_SUFFIX = ".classes";

  static ArchiveFolder in(Cache cache, String name) {
    return new ArchiveFolder(parentIn(cache).resolve(name));
  }

  private static Path parentIn(Cache cache) {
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

  /** The cache that holds it. */
  Cache cache() {
    return new Cache(path.resolve("../..").normalize());
  }

  /** The classes that the first JVM of this kind has loaded. */
  Path classList(String kind) {
    return path.resolve(kind + LIST_SUFFIX);
  }

  /** The text of each list. */
  List<String> classLists() {
    return withSuffix(LIST_SUFFIX).stream().sorted().map(file -> read(file.toPath())).toList();
  }

  /** Whether no list has been added since the archive was made. */
  boolean isUpToDate() {
    long made = archive().map(file -> file.toFile().lastModified()).orElse(0L);
    return withSuffix(LIST_SUFFIX).stream().allMatch(list -> list.lastModified() < made);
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

  /** The archive, if its bytes are still those that were written. A damaged one goes. */
  public Optional<Path> archive() {
    for (File file : withSuffix(SUFFIX)) {
      if (file.getName().equals(checksum(file.toPath()) + SUFFIX)) {
        return Optional.of(file.toPath());
      }
      file.delete();
    }
    return Optional.empty();
  }

  private List<File> withSuffix(String suffix) {
    return children(path).stream().filter(file -> file.getName().endsWith(suffix)).toList();
  }

  void deleteArchive() {
    withSuffix(SUFFIX).forEach(File::delete);
  }

  /** Moves a new archive into the place of the old. Its checksum is its name. */
  void publish(Path dumped) throws IOException {
    deleteArchive();
    FileTrees.replace(path.resolve(checksum(dumped) + SUFFIX), dumped);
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
