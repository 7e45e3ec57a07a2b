package dev.isorun.internal.cli;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.FileTrees;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * What many tests read and none changes, such as a compiled fixture. Each thing is made once for a
 * run of the suite, by whichever test JVM asks first. What earlier runs have made is deleted.
 */
final class Prepared {
  /** Without Failsafe, which names the run, a JVM shares nothing. */
  private static final Path HOME =
      Isorun.ROOT
          .resolve("cli/target/it-prepared")
          .resolve(System.getProperty("isorun.testRun", "" + ProcessHandle.current().pid()));

  static {
    for (File run : requireNonNullElse(HOME.getParent().toFile().listFiles(), new File[0])) {
      if (!run.toPath().equals(HOME)) {
        FileTrees.delete(run.toPath());
      }
    }
  }

  /** Fills an empty directory. */
  interface Recipe {
    void makeIn(Path directory) throws IOException;
  }

  private Prepared() {}

  /** The directory of this name, once its recipe has succeeded. */
  static synchronized Path directory(String name, Recipe recipe) {
    Path directory = HOME.resolve(name);
    try (FileChannel record =
        FileChannel.open(
            Files.createDirectories(HOME).resolve(name + ".made"),
            StandardOpenOption.CREATE,
            StandardOpenOption.WRITE)) {
      record.lock();
      if (record.size() == 0) {
        FileTrees.delete(directory);
        recipe.makeIn(Files.createDirectory(directory));
        record.write(ByteBuffer.allocate(1));
      }
      return directory;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
