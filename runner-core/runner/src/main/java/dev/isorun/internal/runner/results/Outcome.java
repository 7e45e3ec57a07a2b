package dev.isorun.internal.runner.results;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one attempt at a test, or one rank of it, ended.
 *
 * @param stackTrace as {@code printStackTrace} gives it; the test thread's stack for a timeout
 * @param fork an index into the run's forks; null if the test never got one
 * @param empty whether it is skipped as a factory or a template that holds no test
 */
public record Outcome(
    Status status,
    long durationMs,
    @Nullable String message,
    @Nullable String stackTrace,
    List<String> warnings,
    @Nullable Integer exitCode,
    @Nullable String signal,
    @Nullable Long pid,
    @Nullable Integer fork,
    String stdout,
    String stderr,
    boolean empty) {

  /** A file that is read may lack a field. */
  public Outcome {
    requireNonNull(status, "status");
    warnings = List.copyOf(requireNonNullElse(warnings, List.of()));
    stdout = requireNonNullElse(stdout, "");
    stderr = requireNonNullElse(stderr, "");
  }

  /** The outcome of a test that got no fork. */
  public static Outcome notRun(String reason) {
    return new Outcome(
        Status.NOT_RUN, 0, reason, null, List.of(), null, null, null, null, "", "", false);
  }

  public Outcome with(Status other, List<String> otherWarnings) {
    return new Outcome(
        other,
        durationMs,
        message,
        stackTrace,
        otherWarnings,
        exitCode,
        signal,
        pid,
        fork,
        stdout,
        stderr,
        empty);
  }

  public Outcome inFork(@Nullable Integer index) {
    return new Outcome(
        status,
        durationMs,
        message,
        stackTrace,
        warnings,
        exitCode,
        signal,
        pid,
        index,
        stdout,
        stderr,
        empty);
  }

  public Outcome withoutOutput() {
    return withOutput("", "");
  }

  public Outcome withOutputOf(Outcome other) {
    return withOutput(other.stdout, other.stderr);
  }

  private Outcome withOutput(String out, String err) {
    return new Outcome(
        status,
        durationMs,
        message,
        stackTrace,
        warnings,
        exitCode,
        signal,
        pid,
        fork,
        out,
        err,
        empty);
  }
}
