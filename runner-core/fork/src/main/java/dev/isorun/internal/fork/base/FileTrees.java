package dev.isorun.internal.fork.base;

import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/** Operations on a directory and all that is in it. */
public final class FileTrees {
  private FileTrees() {}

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
