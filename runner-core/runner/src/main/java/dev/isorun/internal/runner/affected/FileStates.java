package dev.isorun.internal.runner.affected;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.os.OperatingSystem;
import dev.isorun.internal.runner.support.Digest;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a test could learn of a file, as a word. It leaves out the file's times. Thread-safe. */
final class FileStates {
  static final String ABSENT = "absent";

  /** How much a test has learnt. A record has the letter. */
  enum Depth {
    EXISTENCE('e'),
    ATTRIBUTES('a'),
    CONTENT('r'),
    NAMES('d');

    final char letter;

    Depth(char letter) {
      this.letter = letter;
    }

    static Optional<Depth> of(char letter) {
      return Arrays.stream(values()).filter(depth -> depth.letter == letter).findFirst();
    }
  }

  private record Content(long changedAt, String hash) {}

  private final Path stateDirectory;
  private final Map<Path, Set<String>> namesAtStart = new ConcurrentHashMap<>();
  private final Map<Path, Content> contents = new ConcurrentHashMap<>();

  /** No listing shows {@code stateDirectory}, which a fresh checkout lacks. */
  FileStates(Path stateDirectory) {
    this.stateDirectory = stateDirectory;
  }

  /**
   * Lists a directory and those above it, before any fork. Their times of change tell nothing,
   * since programs come and go there all the time.
   */
  void noteNames(Path busy) {
    for (Path directory = busy; directory != null; directory = directory.getParent()) {
      String[] names = namesAtStart.containsKey(directory) ? null : directory.toFile().list();
      if (names != null) {
        namesAtStart.put(directory, new HashSet<>(List.of(names)));
      }
    }
  }

  /** Whether {@link #noteNames} has seen that nothing was at this path. */
  boolean wasAbsentAtStart(Path path) {
    Set<String> names = namesAtStart.get(requireNonNull(path.getParent()));
    return names != null && !names.contains(String.valueOf(path.getFileName()));
  }

  /** A file that cannot be read gets a word that nothing else equals. */
  String of(Path path, Depth depth) {
    if (!path.toFile().exists() && !Files.isSymbolicLink(path)) {
      return ABSENT;
    }
    try {
      if (depth == Depth.EXISTENCE) {
        return "present";
      }
      String link =
          Files.isSymbolicLink(path)
              ? Hashes.oneWay(List.of(Files.readSymbolicLink(path).toString())) + ">"
              : "";
      return link + (Files.exists(path) ? ofTarget(path, depth) : ABSENT);
    } catch (IOException | UncheckedIOException e) {
      return Digest.unique();
    }
  }

  private String ofTarget(Path path, Depth depth) throws IOException {
    PosixFileAttributes attributes = Files.readAttributes(path, PosixFileAttributes.class);
    // Not the rest of the mode, which differs between checkouts with the umask.
    String mode =
        Stream.of(
                PosixFilePermission.OWNER_READ,
                PosixFilePermission.OWNER_WRITE,
                PosixFilePermission.OWNER_EXECUTE)
            .map(right -> attributes.permissions().contains(right) ? "1" : "0")
            .collect(Collectors.joining());
    if (attributes.isDirectory()) {
      return "directory" + mode + (depth == Depth.NAMES ? namesIn(path) : "");
    }
    if (!attributes.isRegularFile()) {
      return depth == Depth.CONTENT ? Digest.unique() : "special";
    }
    return "file" + mode + ":" + (depth == Depth.CONTENT ? contentOf(path) : attributes.size());
  }

  private String namesIn(Path directory) throws IOException {
    try (Stream<Path> children = Files.list(directory)) {
      return Hashes.oneWay(
          children
              .filter(child -> !child.equals(stateDirectory))
              .map(child -> child.getFileName().toString())
              .sorted()
              .toList());
    }
  }

  private String contentOf(Path file) throws IOException {
    long changedAt = OperatingSystem.CURRENT.changeTime(file).to(TimeUnit.NANOSECONDS);
    Content known = contents.get(file);
    if (known == null || known.changedAt() != changedAt) {
      MessageDigest digest = Hashes.oneWay();
      Files.copy(file, new DigestOutputStream(OutputStream.nullOutputStream(), digest));
      known = new Content(changedAt, Hashes.text(digest));
      contents.put(file, known);
    }
    return known.hash();
  }

  /** When it last changed, in epoch milliseconds. */
  static long changedAt(Path existing) {
    try {
      return OperatingSystem.CURRENT.changeTime(existing).toMillis();
    } catch (IOException e) {
      return Long.MAX_VALUE;
    }
  }
}
