package dev.isorun.internal.fork.base;

/** The user asked for something wrong. The message names the cause and the fix. */
public final class UsageException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public UsageException(String message) {
    super(message);
  }
}
