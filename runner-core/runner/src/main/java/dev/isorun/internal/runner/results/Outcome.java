package dev.isorun.internal.runner.results;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** How one earlier attempt, or one rank, ended. */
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
    String stderr) {}
