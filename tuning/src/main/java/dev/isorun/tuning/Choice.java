package dev.isorun.tuning;

import org.jspecify.annotations.Nullable;

/**
 * An algorithm and a protocol after an override. Unless the result is a success, both are as they
 * were. Null means not chosen yet.
 */
public record Choice(Result result, @Nullable Algorithm algorithm, @Nullable Protocol protocol) {}
