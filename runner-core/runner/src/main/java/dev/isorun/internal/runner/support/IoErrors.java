package dev.isorun.internal.runner.support;

import dev.isorun.internal.fork.base.SetupException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;

/** Turns an I/O failure into the error that a user sees. */
public final class IoErrors {
  private IoErrors() {}

  /** {@code action} completes "cannot ...", as in {@code "write " + file}. */
  public static SetupException cannot(String action, IOException e) {
    return new SetupException("cannot " + action + ": " + reason(e), e);
  }

  public static String reason(IOException e) {
    if (e instanceof NoSuchFileException) {
      return "no such file or directory";
    }
    if (e instanceof AccessDeniedException) {
      return "permission denied";
    }
    if (e instanceof FileAlreadyExistsException exists) {
      return exists.getFile() + " is a file, not a directory";
    }
    String reason =
        e instanceof FileSystemException system && system.getReason() != null
            ? system.getReason()
            : String.valueOf(e.getMessage());
    return reason.contains("No space left") || reason.contains("quota exceeded")
        ? "the disk is full (" + reason + "). Free some space, or pass --state-dir on another disk"
        : reason;
  }
}
