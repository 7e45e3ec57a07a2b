package dev.isorun.internal.fork.base;

/** The build, discovery, a launcher or the disk failed. The message names the cause and the fix. */
public class SetupException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public SetupException(String message) {
    super(message);
  }

  public SetupException(String message, Throwable cause) {
    super(message, cause);
  }
}
