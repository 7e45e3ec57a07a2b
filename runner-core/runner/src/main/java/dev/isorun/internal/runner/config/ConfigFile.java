package dev.isorun.internal.runner.config;

import java.nio.file.Path;
import java.util.List;

/**
 * What an isorun.toml says. The TOML library is loaded by {@link #read} alone.
 *
 * @param options the top-level keys, with paths made absolute
 */
public record ConfigFile(
    Options options,
    List<Rule> overrides,
    List<Rule> configs,
    List<Program> programs,
    List<GoogleTestEntry> googleTests,
    Matrix matrix) {
  public static final ConfigFile EMPTY =
      new ConfigFile(Options.NONE, List.of(), List.of(), List.of(), List.of(), Matrix.NONE);

  /** Reads a file, or throws a {@code UsageException} that gives the file and line of a mistake. */
  public static ConfigFile read(Path file) {
    return ConfigReader.read(file);
  }
}
