package dev.isorun.internal.fork;

/** A command names no program that can be run. */
public final class CannotStartException extends SetupException {
  private static final long serialVersionUID = 1L;

  CannotStartException(String message) {
    super(message);
  }
}
