package dev.isorun.internal.runner.config;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A standalone program that counts as a test: exit code 0 passes, and 77 skips.
 *
 * @param mainClass run on a module's class path; null when {@code command} is the whole command
 * @param command the arguments of {@code mainClass}, or else an executable and its arguments
 * @param module whose class path and directory to use; null for the first module that has the class
 * @param directory where it runs; null for the module's
 */
public record Program(
    String name,
    @Nullable String mainClass,
    List<String> command,
    @Nullable String module,
    @Nullable Path directory,
    Settings settings) {}
