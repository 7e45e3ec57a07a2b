package dev.isorun.api;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.api.EndedTest;
import dev.isorun.internal.fork.base.Durations;
import dev.isorun.internal.fork.model.Verdict;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How one {@link TestConfig} ended. */
public final class ConfigResult {
  /** As in isorun's reports. */
  public enum Status {
    PASSED,
    FAILED,
    /** The JVM ended before the body did, even if with exit code 0. */
    CRASHED,
    TIMED_OUT,
    SKIPPED,
    /** The run stopped at an earlier failure. */
    NOT_RUN;

    boolean isFailure() {
      return this == FAILED || this == CRASHED || this == TIMED_OUT;
    }
  }

  private final String name;
  private final Verdict verdict;
  private final @Nullable Throwable thrown;
  private final long pid;
  private final Duration duration;
  private final String stdout;
  private final String stderr;

  ConfigResult(String name, EndedTest ended) {
    this.name = name;
    this.verdict = ended.outcome().verdict();
    this.thrown = verdict.isFailure() ? ended.thrown() : null;
    this.pid = ended.pid();
    this.duration = Duration.ofMillis(ended.outcome().durationMs());
    this.stdout = ended.stdout();
    this.stderr = ended.stderr();
  }

  private ConfigResult(String name, Verdict verdict, @Nullable Throwable thrown) {
    this.name = name;
    this.verdict = verdict;
    this.thrown = thrown;
    this.pid = 0;
    this.duration = Duration.ZERO;
    this.stdout = "";
    this.stderr = "";
  }

  static ConfigResult notRun(String name) {
    return new ConfigResult(
        name, Verdict.of(Verdict.Kind.NOT_RUN, "the run ended after a failure"), null);
  }

  static ConfigResult notStarted(String name, RuntimeException cause) {
    return new ConfigResult(
        name, Verdict.of(Verdict.Kind.FAILED, String.valueOf(cause.getMessage())), cause);
  }

  public String name() {
    return name;
  }

  public Status status() {
    return Status.valueOf(verdict.kind().name());
  }

  /** Why it did not pass; empty if it did. */
  public String message() {
    return requireNonNullElse(verdict.message(), "");
  }

  /** What the body threw, or an error that tells of its crash or timeout. */
  public Optional<Throwable> failure() {
    return Optional.ofNullable(thrown);
  }

  /** That of a JVM that crashed. */
  public Optional<Integer> exitCode() {
    return Optional.ofNullable(verdict.exitCode());
  }

  /** Of its JVM; 0 if it had none. */
  public long pid() {
    return pid;
  }

  public Duration duration() {
    return duration;
  }

  /** The first and last 64 KiB. */
  public String stdout() {
    return stdout;
  }

  /** The first and last 64 KiB. */
  public String stderr() {
    return stderr;
  }

  @Override
  public String toString() {
    return status()
        + " "
        + name
        + " ("
        + Durations.format(duration)
        + ")"
        + (message().isEmpty() ? "" : ": " + message());
  }
}
