package dev.isorun.internal.runner.support;

import dev.isorun.internal.fork.base.SetupException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/** The directory that all of a user's projects share: extracted jars and fast-start archives. */
public record Cache(Path directory) {
  /**
   * {@code $ISORUN_CACHE_DIR}, else {@code isorun} in {@code $XDG_CACHE_HOME} or {@code ~/.cache}.
   * Where that cannot be written, or the user has no home, {@code fallback}.
   */
  public static Cache locate(Path fallback) {
    File preferred = preferred();
    if (preferred == null) {
      return new Cache(fallback);
    }
    preferred.mkdirs();
    boolean usable =
        preferred.isDirectory() && preferred.canWrite() && preferred.getUsableSpace() > 32 << 20;
    return new Cache(usable ? preferred.toPath().toAbsolutePath() : fallback);
  }

  /** Where it is when that can be written. Null for a user without a home. */
  public static @Nullable File preferred() {
    String own = Inherited.get("ISORUN_CACHE_DIR");
    if (!own.isEmpty()) {
      return new File(own);
    }
    String xdg = Inherited.get("XDG_CACHE_HOME");
    if (!xdg.isEmpty()) {
      return new File(xdg, "isorun");
    }
    String home = Inherited.variables().getOrDefault("HOME", System.getProperty("user.home"));
    // The JDK gives "?" for a user that the system does not know.
    return new File(home).isAbsolute() ? new File(home, ".cache/isorun") : null;
  }

  /**
   * The files that isorun.jar carries in {@code isorun/bundled/<set>/}, extracted, sorted by name.
   * Their paths depend on their content alone, so different releases can share the cache.
   */
  public List<Path> bundled(String set) {
    String prefix = "isorun/bundled/" + set + "/";
    List<Path> files = new ArrayList<>();
    try (ZipFile jar = new ZipFile(ownJar())) {
      for (ZipEntry entry : Collections.list(jar.entries())) {
        if (entry.getName().startsWith(prefix) && !entry.isDirectory()) {
          files.add(extract(jar, entry, entry.getName().substring(prefix.length())));
        }
      }
    } catch (IOException e) {
      throw IoErrors.cannot("extract the bundled " + set + " to " + directory, e);
    }
    if (files.isEmpty()) {
      throw new SetupException(ownJar() + " holds no " + prefix + ": build it again");
    }
    files.sort(Comparator.comparing(Path::getFileName));
    return files;
  }

  private Path extract(ZipFile jar, ZipEntry entry, String name) throws IOException {
    Path file = directory.resolve("bundled").resolve(Long.toHexString(entry.getCrc()));
    file = file.resolve(name);
    if (file.toFile().length() != entry.getSize()) {
      try (InputStream in = jar.getInputStream(entry)) {
        AtomicFile.write(file, in::transferTo);
      }
    }
    return file;
  }

  /** The isorun.jar that is running. */
  public static File ownJar() {
    try {
      return new File(Cache.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }
}
