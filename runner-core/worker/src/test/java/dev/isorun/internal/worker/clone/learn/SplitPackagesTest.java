package dev.isorun.internal.worker.clone.learn;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SplitPackagesTest {
  @ParameterizedTest
  @CsvSource({
    "Implementation-Version, p/A.class, p/B.class, true",
    "Sealed, p/A.class, p/B.class, true",
    "Created-By, p/A.class, p/B.class, false",
    "Implementation-Version, p/q/A.class, p/B.class, false",
    "Implementation-Version, p/A.class, p/b.txt, false"
  })
  void findsThoseThatTheFirstClassWouldDescribe(
      String attribute, String inJar, String inDirectory, boolean split, @TempDir Path root)
      throws IOException {
    Path classes = root.resolve("classes");
    Files.createDirectories(classes.resolve("p"));
    Files.createFile(classes.resolve(inDirectory));
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    manifest.getMainAttributes().putValue(attribute, "true");
    Path jar = root.resolve("own.jar");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest)) {
      out.putNextEntry(new JarEntry("p/"));
      out.putNextEntry(new JarEntry(inJar));
    }

    try (URLClassLoader loader =
        new URLClassLoader(new URL[] {classes.toUri().toURL(), jar.toUri().toURL()}, null)) {
      assertThat(new SplitPackages(loader).holds("p.Any")).isEqualTo(split);
    }
  }
}
