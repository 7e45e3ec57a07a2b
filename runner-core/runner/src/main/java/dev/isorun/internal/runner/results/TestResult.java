package dev.isorun.internal.runner.results;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The result of one leaf test in one config and cell. No text holds a lone surrogate, but any may
 * hold control characters and markup.
 *
 * @param cell the matrix axes; a null value is unset
 * @param env what isorun set or unset, with secrets masked
 * @param stackTrace as {@code printStackTrace} gives it; the test thread's stack for a timeout
 * @param fork an index into the run's forks; null if the test never got one
 * @param attempts the earlier attempts, oldest first
 * @param ranks by rank
 */
public record TestResult(
    String id,
    @Nullable String uniqueId,
    @Nullable String module,
    @Nullable String className,
    @Nullable String methodName,
    String displayName,
    @Nullable String config,
    @Nullable Map<String, @Nullable String> cell,
    Map<String, @Nullable String> env,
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
    List<Outcome> attempts,
    List<Outcome> ranks,
    String repro) {

  /** The fields that say how the last attempt ended. */
  public Outcome outcome() {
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
        stdout,
        stderr);
  }

  /** The same test with another history. */
  public TestResult with(Outcome last, List<Outcome> earlier, List<Outcome> byRank) {
    return new TestResult(
        id,
        uniqueId,
        module,
        className,
        methodName,
        displayName,
        config,
        cell,
        env,
        last.status(),
        last.durationMs(),
        last.message(),
        last.stackTrace(),
        last.warnings(),
        last.exitCode(),
        last.signal(),
        last.pid(),
        last.fork(),
        last.stdout(),
        last.stderr(),
        earlier,
        byRank,
        repro);
  }
}
