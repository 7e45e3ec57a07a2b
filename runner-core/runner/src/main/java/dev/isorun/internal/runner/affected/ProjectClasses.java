package dev.isorun.internal.runner.affected;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The class files in the directories of some JVMs' class paths, as they are now. Thread-safe. */
final class ProjectClasses {
  /** When it began to read them, in epoch milliseconds. */
  final long readAt = System.currentTimeMillis();

  private final List<Path> directories;
  private final Map<String, String> hashes = new HashMap<>();
  private final Map<String, Path> byHash = new HashMap<>();
  private final Map<String, Optional<ClassDigest>> digests = new ConcurrentHashMap<>();

  ProjectClasses(Collection<Path> directories) throws IOException {
    this.directories = List.copyOf(directories);
    for (Path directory : directories) {
      try (Stream<Path> files = Files.walk(directory)) {
        for (Path file : files.filter(path -> path.toString().endsWith(".class")).toList()) {
          if (Files.isRegularFile(file)) {
            String hash = Hashes.ofClass(Files.readAllBytes(file));
            hashes.put(file.toString(), hash);
            byHash.put(hash, file);
          }
        }
      } catch (UncheckedIOException e) {
        throw e.getCause();
      }
    }
  }

  Map<String, Path> byHash() {
    return byHash;
  }

  /** Null if this is no class file of the project's. */
  @Nullable String hashOf(String path) {
    return hashes.get(path);
  }

  /** Empty if the class cannot be taken apart, or has changed since. */
  Optional<ClassDigest> digestOf(String hash) {
    return digests.computeIfAbsent(
        hash,
        unused -> {
          try {
            byte[] bytes = Files.readAllBytes(requireNonNull(byHash.get(hash)));
            return Hashes.ofClass(bytes).equals(hash)
                ? Optional.of(new ClassDigest(bytes, this::has))
                : Optional.empty();
          } catch (IOException | RuntimeException e) {
            return Optional.empty();
          }
        });
  }

  /** {@code className} has slashes. */
  private boolean has(String className) {
    return directories.stream()
        .anyMatch(directory -> hashes.containsKey(directory + "/" + className + ".class"));
  }
}
