package dev.isorun.internal.fork.base;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;

/** Creates files and directories that only this user can read, because they may hold secrets. */
public final class PrivateFiles {
  private PrivateFiles() {}

  /** Writes a file that must not exist yet. */
  public static Path write(Path file, byte[] bytes) throws IOException {
    return Files.write(Files.createFile(file, permissions("rw-------")), bytes);
  }

  /** Creates a directory that must not exist yet. */
  public static Path createDirectory(Path directory) throws IOException {
    return Files.createDirectory(directory, permissions("rwx------"));
  }

  private static FileAttribute<?>[] permissions(String posix) {
    return File.separatorChar == '/'
        ? new FileAttribute<?>[] {
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(posix))
        }
        : new FileAttribute<?>[0];
  }
}
