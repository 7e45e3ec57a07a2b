package dev.isorun.internal.fork.base;

/** A fork could not start: its program is missing, or its JVM refused to start. */
public final class CannotStartException extends SetupException {
  private static final long serialVersionUID = 1L;

  public CannotStartException(String message) {
    super(message);
  }
}
