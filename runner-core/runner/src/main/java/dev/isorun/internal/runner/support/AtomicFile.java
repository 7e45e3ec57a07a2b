package dev.isorun.internal.runner.support;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.base.SetupException;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes a file so that readers, and a run that is killed, never see a part of it. */
public final class AtomicFile {
  /** The bytes of a file. */
  public interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  private AtomicFile() {}

  /**
   * As {@link #write}, for a file that the user has asked for.
   *
   * @throws SetupException with the file's name and the reason
   */
  public static void writeOrFail(Path file, Content content) {
    try {
      write(file, content);
    } catch (IOException e) {
      throw IoErrors.cannot("write " + file, e);
    }
  }

  /** Creates missing parent directories. A failure leaves the earlier file as it was. */
  public static void write(Path file, Content content) throws IOException {
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      // A pipe or a device such as /dev/null must not be replaced.
      fill(file, content);
      return;
    }
    Path target = Files.exists(file) ? file.toRealPath() : file.toAbsolutePath();
    Path directory = requireNonNull(target.getParent());
    if (!Files.isDirectory(directory)) {
      Files.createDirectories(directory);
    }
    Path partial = directory.resolve(".isorun-" + Digest.unique() + ".tmp");
    try {
      fill(partial, content);
      FileTrees.replace(target, partial);
    } finally {
      Files.deleteIfExists(partial);
    }
  }

  private static void fill(Path file, Content content) throws IOException {
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file), 64 * 1024)) {
      content.writeTo(out);
    }
  }
}
