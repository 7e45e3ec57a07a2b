package dev.isorun.internal.runner.project.frameworks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.isorun.internal.runner.support.AtomicFile;
import dev.isorun.internal.runner.support.Cache;
import dev.isorun.internal.runner.support.Digest;
import dev.isorun.internal.runner.support.IoErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/**
 * Small jars in the cache, each with a few classes of another, that keep as much of an old test
 * framework in use as can be. Each goes on the class path before the jar whose classes it hides.
 */
final class JarExcerpts {
  private JarExcerpts() {}

  /** For a TestNG that a later one stands in for: what counts as equal differs between releases. */
  static Path assertionsOf(Path testNg, Cache cache) {
    String classes =
        "org/testng/((File)?Assert(JUnit)?|asserts/\\w+|internal/junit/\\w+)(\\$.*)?\\.class";
    return excerpt(testNg, classes, bytes -> bytes, cache);
  }

  /**
   * The two classes of the Vintage engine that insist on JUnit 4.12, each with one constant
   * changed: the least version, and the field that tells tests apart. A constant begins with its
   * length.
   */
  static Path lenientPartsOf(Path vintage, Cache cache) {
    return excerpt(
        vintage,
        "org/junit/vintage/engine/(JUnit4VersionCheck|support/UniqueIdReader)\\.class",
        bytes ->
            new String(bytes, ISO_8859_1)
                .replace("\0\0044.12", "\0\0013")
                .replace("\0\011fUniqueId", "\0\014fDisplayName")
                .getBytes(ISO_8859_1),
        cache);
  }

  private static Path excerpt(
      Path source, String classes, UnaryOperator<byte[]> edit, Cache cache) {
    String key = new Digest().add(Digest.ofFiles(List.of(source))).add(classes).hex();
    Path jar = cache.directory().resolve("frameworks").resolve("excerpt-" + key + ".jar");
    if (Files.exists(jar)) {
      return jar;
    }
    try (ZipFile from = new ZipFile(source.toFile())) {
      AtomicFile.write(
          jar,
          file -> {
            ZipOutputStream out = new ZipOutputStream(file);
            for (ZipEntry entry : Collections.list(from.entries())) {
              if (entry.getName().matches(classes)) {
                out.putNextEntry(new ZipEntry(entry.getName()));
                out.write(edit.apply(from.getInputStream(entry).readAllBytes()));
              }
            }
            out.finish();
          });
    } catch (IOException e) {
      throw IoErrors.cannot("copy classes of " + source + " to " + jar, e);
    }
    return jar;
  }
}
