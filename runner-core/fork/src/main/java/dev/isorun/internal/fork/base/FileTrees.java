package dev.isorun.internal.fork.base;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/** Operations on a directory and all that is in it. */
public final class FileTrees {
  private static final long LEAST_FREE_BYTES = 256L << 20;

  private FileTrees() {}

  /** Absolute, with links resolved as far as it exists. */
  public static Path real(Path file) {
    try {
      return file.toFile().getCanonicalFile().toPath();
    } catch (IOException e) {
      return file.toAbsolutePath().normalize();
    }
  }

  /**
   * Copies the regular files that can be read, short of filling the disk. No inner link is
   * followed.
   */
  public static void copyFiles(Path from, Path to) {
    copyFiles(from.toFile(), to, to.toAbsolutePath().resolveSibling("").toFile());
  }

  private static void copyFiles(File from, Path to, File disk) {
    for (File file : requireNonNullElse(from.listFiles(), new File[0])) {
      try {
        Path copy = to.resolve(file.getName());
        if (Files.isDirectory(file.toPath(), LinkOption.NOFOLLOW_LINKS)) {
          copyFiles(file, copy, disk);
        } else if (Files.isRegularFile(file.toPath(), LinkOption.NOFOLLOW_LINKS)
            && disk.getUsableSpace() - file.length() > LEAST_FREE_BYTES) {
          Files.createDirectories(to);
          Files.copy(file.toPath(), copy);
        }
      } catch (IOException | InvalidPathException e) {
        // The others are still of use.
      }
    }
  }

  /** Deletes what can be deleted, read-only directories included. Links are not followed. */
  public static void delete(Path root) {
    File file = root.toFile();
    if (file.delete() || !Files.isDirectory(root, LinkOption.NOFOLLOW_LINKS)) {
      return;
    }
    file.setReadable(true);
    file.setWritable(true);
    file.setExecutable(true);
    try (DirectoryStream<Path> children = Files.newDirectoryStream(root)) {
      children.forEach(FileTrees::delete);
      Files.delete(root);
    } catch (IOException | DirectoryIteratorException e) {
      // A leftover scratch file is no reason to fail a run.
    }
  }
}
