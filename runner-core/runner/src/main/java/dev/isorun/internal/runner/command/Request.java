package dev.isorun.internal.runner.command;

import dev.isorun.internal.runner.Runner;
import dev.isorun.internal.runner.config.Options;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What {@link Runner} can be asked to do. A null {@code project} is the working directory, or for a
 * request about earlier results the directory that they record.
 */
public sealed interface Request {
  /** The options that the caller gives. They win over isorun.toml's, and over recorded ones. */
  Options options();

  /** Run the project's tests. */
  record Run(@Nullable Path project, Options options) implements Request {}

  /** Run the affected tests after each save, until {@code keys} says to quit. */
  record Watch(@Nullable Path project, InputStream keys, Options options) implements Request {}

  /** Show what {@link Run} would fork. */
  record ListTests(@Nullable Path project, Options options) implements Request {}

  /** Show what the tests that {@code id} selects have read, or else which settings all have. */
  record Inputs(@Nullable Path project, @Nullable String id, Options options) implements Request {}

  /** Run what did not pass in {@code results}, or else in the last run. */
  record Rerun(@Nullable Path project, @Nullable Path results, Options options)
      implements Request {}

  /**
   * Run one test as it was recorded, with live output.
   *
   * @param after the tests to run first, in the same JVM
   * @param afterRecorded whether to first run what came before it in its recorded JVM
   * @param print whether to print the command instead of running it
   */
  record Repro(
      @Nullable Path project,
      @Nullable Path results,
      String id,
      List<String> after,
      boolean afterRecorded,
      boolean print,
      Options options)
      implements Request {}

  /** Find what breaks one test, starting from the orders of the runs in {@code from}. */
  record Bisect(@Nullable Path project, String id, List<Path> from, Options options)
      implements Request {}

  /** Find every test that depends on its order, with {@code rounds} shuffles. */
  record Audit(@Nullable Path project, int rounds, long seed, Options options) implements Request {}

  /** Check results against the JUnit XML of the build's own run. */
  record Compare(Path results, List<Path> reports, Options options) implements Request {}

  /** Join the results of shards. */
  record Merge(List<Path> shards, Options options) implements Request {}

  /** Turn {@code results}, or else those of the last run, into reports. */
  record Report(@Nullable Path results, List<Path> findings, Options options) implements Request {}
}
