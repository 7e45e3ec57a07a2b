package dev.isorun.internal.embedded;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * Puts the isorun.jar that this jar carries into isorun's cache, in a directory named for its
 * content.
 */
final class RunnerJar {
  private static final String NAME = "isorun.jar";
  private static @Nullable File extracted;

  private RunnerJar() {}

  /** It goes into the project if the user's cache cannot be written. */
  static synchronized File extract(File project) throws IOException {
    if (extracted == null || !extracted.isFile()) {
      byte[] content = read();
      File file = new File(directoryFor(content, project), NAME);
      if (file.length() != content.length) {
        // In one step, since other builds may be reading it.
        Path directory = Files.createDirectories(file.getParentFile().toPath());
        Path partial = Files.write(Files.createTempFile(directory, "partial", null), content);
        try {
          Files.move(partial, file.toPath(), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
          // Windows refuses to replace the same jar, which another build has put there and runs.
          Files.delete(partial);
          if (file.length() != content.length) {
            throw e;
          }
        }
      }
      extracted = file;
    }
    return extracted;
  }

  private static byte[] read() throws IOException {
    try (InputStream in = RunnerJar.class.getResourceAsStream(NAME)) {
      if (in == null) {
        throw new IOException("this build of isorun lacks " + NAME + ": run mvn install again");
      }
      ByteArrayOutputStream all = new ByteArrayOutputStream();
      byte[] buffer = new byte[1 << 16];
      for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
        all.write(buffer, 0, count);
      }
      return all.toByteArray();
    }
  }

  private static File directoryFor(byte[] content, File project) {
    CRC32 checksum = new CRC32();
    checksum.update(content, 0, content.length);
    String path = "bundled/" + Long.toHexString(checksum.getValue());
    File fallback = new File(project, ".isorun/cache");
    File directory = new File(cacheDirectory(fallback), path).getAbsoluteFile();
    directory.mkdirs();
    return directory.canWrite() ? directory : new File(fallback, path);
  }

  /** The same as the runner's. */
  private static File cacheDirectory(File fallback) {
    String own = System.getenv("ISORUN_CACHE_DIR");
    String shared = System.getenv("XDG_CACHE_HOME");
    String home = System.getenv("HOME");
    if (own != null && !own.isEmpty()) {
      return new File(own);
    }
    if (shared != null && !shared.isEmpty()) {
      return new File(shared, "isorun");
    }
    File usual = new File(home == null ? System.getProperty("user.home") : home);
    return usual.isAbsolute() ? new File(usual, ".cache/isorun") : fallback;
  }
}
