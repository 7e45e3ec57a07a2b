package dev.isorun.internal.fork.model;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.worker.protocol.Message;
import org.jspecify.annotations.Nullable;

/**
 * How a test ended, and why.
 *
 * @param empty whether it is a factory or a template that turned out to hold no test
 * @param disabled whether it was skipped for an annotation or for the platform, and so will be
 *     again
 */
public record Verdict(
    Kind kind,
    @Nullable String message,
    @Nullable String trace,
    @Nullable Integer exitCode,
    @Nullable String signal,
    boolean empty,
    boolean disabled) {
  public static final Verdict EMPTY =
      new Verdict(
          Kind.SKIPPED, "it produced no tests or invocations", null, null, null, true, false);

  /** The statuses that one attempt can have. */
  public enum Kind {
    PASSED,
    FAILED,
    CRASHED,
    TIMED_OUT,
    SKIPPED,
    NOT_RUN
  }

  public Verdict(
      Kind kind,
      @Nullable String message,
      @Nullable String trace,
      @Nullable Integer exitCode,
      @Nullable String signal) {
    this(kind, message, trace, exitCode, signal, false, false);
  }

  public static Verdict of(Kind kind, @Nullable String message) {
    return new Verdict(kind, message, null, null, null);
  }

  /** From an event that holds a message and a trace. */
  public static Verdict fromEvent(Kind kind, Message event) {
    return new Verdict(
        kind,
        event.find("message"),
        event.find("trace"),
        null,
        null,
        false,
        event.flag("disabled"));
  }

  public boolean isFailure() {
    return kind == Kind.FAILED || kind == Kind.CRASHED || kind == Kind.TIMED_OUT;
  }

  public Verdict withMessage(@Nullable String other) {
    return new Verdict(kind, other, trace, exitCode, signal, empty, disabled);
  }

  /** The same verdict, with {@code context} put before its message. */
  public Verdict prefixed(String context) {
    return withMessage(context + requireNonNullElse(message, ""));
  }
}
