package dev.isorun.internal.cli;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * What stands in for the user's cache. A test that is about the cache, or about having an archive,
 * names one of its own instead.
 */
final class Caches {
  private Caches() {}

  /** A build's jars are its own, so an archive of them would be made and never used. */
  static Path forCommandIn(Path directory) {
    boolean isBuild =
        Stream.of("pom.xml", "settings.gradle").map(directory::resolve).anyMatch(Files::exists);
    return isBuild ? withoutArchives() : withJupitersArchives();
  }

  /** A file is in the way of their folder. */
  private static Path withoutArchives() {
    return Prepared.directory("bare-cache", cache -> Files.createFile(cache.resolve("archives")));
  }

  /** They are complete before any test runs, so it does not matter which test is the first. */
  private static Path withJupitersArchives() {
    return Prepared.directory(
        "jupiter-cache",
        cache -> {
          Path project = Files.createDirectory(cache.resolve("first-project"));
          for (String start : List.of("clone", "fresh")) {
            Isorun.in(project)
                .env("ISORUN_CACHE_DIR", cache.toString())
                .on("hello", "run", "--start", start)
                .exitedWith(0);
          }
        });
  }
}
