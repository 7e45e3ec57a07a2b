package dev.isorun.internal.runner.config;

import org.jspecify.annotations.Nullable;

/**
 * Settings for some tests: a {@code [[config]]} when it has a name, else an {@code [[override]]}.
 */
public record Rule(@Nullable String name, Selection selection, Settings settings) {}
