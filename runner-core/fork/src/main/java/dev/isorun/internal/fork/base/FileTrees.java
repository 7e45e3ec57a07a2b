package dev.isorun.internal.fork.base;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Operations on a directory and all that is in it. */
public final class FileTrees {
  private static final long LEAST_FREE_BYTES = 256L << 20;

  private static final int REPLACE_ATTEMPTS = 20;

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

  /**
   * Moves a file over another in one step. Windows refuses that while the other is open anywhere,
   * as in a viewer or a virus scanner. There it waits briefly, and at last writes into the open
   * file.
   */
  public static void replace(Path target, Path with) throws IOException {
    for (int attempt = 1; ; attempt++) {
      try {
        Files.move(with, target, StandardCopyOption.ATOMIC_MOVE);
        return;
      } catch (FileSystemException e) {
        if (!WindowsCommands.APPLY || !Files.isRegularFile(target)) {
          throw e;
        }
      }
      boolean same = Files.mismatch(with, target) < 0;
      if (same || attempt == REPLACE_ATTEMPTS) {
        if (!same) {
          try (OutputStream out = Files.newOutputStream(target)) {
            Files.copy(with, out);
          }
        }
        delete(with);
        return;
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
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
