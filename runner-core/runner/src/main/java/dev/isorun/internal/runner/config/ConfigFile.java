package dev.isorun.internal.runner.config;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * What an isorun.toml says. The TOML library is loaded by {@link #read} alone.
 *
 * @param matrix with the file's {@code pairwise} applied
 * @param options the top-level keys that stand for other options, with paths made absolute
 * @param locations {@code file:line} of each top-level key
 */
public record ConfigFile(
    Settings settings,
    Selection selection,
    List<Rule> overrides,
    List<Rule> configs,
    List<Program> programs,
    Matrix matrix,
    Map<String, List<String>> options,
    Map<String, String> locations) {

  public static final ConfigFile EMPTY =
      new ConfigFile(
          Settings.NONE,
          Selection.ALL,
          List.of(),
          List.of(),
          List.of(),
          Matrix.NONE,
          Map.of(),
          Map.of());

  /**
   * Reads a file, or throws a {@code UsageException} that gives the file and line of the mistake.
   *
   * @param otherOptions the further top-level keys to accept, named without dashes in front
   */
  public static ConfigFile read(Path file, Map<String, OptionKind> otherOptions) {
    return ConfigReader.read(file, otherOptions);
  }

  /** {@code file:line} of a top-level key that the file has. */
  public String location(String key) {
    return locations.getOrDefault(key, "the config file");
  }
}
