package dev.isorun.internal.runner.config;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A GoogleTest binary as the user names it: by {@code --gtest} or in a {@code [[gtest]]} table.
 *
 * @param name what its ids start with, as those of a module do; null for none
 * @param command the executable and its arguments
 * @param module whose directory and variables to use; null for the project's directory
 * @param directory where it runs; null for the module's
 */
public record GoogleTestEntry(
    @Nullable String name,
    List<String> command,
    @Nullable String module,
    @Nullable Path directory,
    Settings settings) {

  /** One binary needs no name. Several go by their file names, or by their paths if those clash. */
  public static List<GoogleTestEntry> ofFiles(List<Path> given, Path root, Settings settings) {
    List<Path> files =
        given.stream().map(file -> file.toAbsolutePath().normalize()).distinct().toList();
    boolean clash = files.stream().map(Path::getFileName).distinct().count() < files.size();
    return files.stream()
        .map(
            file ->
                new GoogleTestEntry(
                    files.size() == 1
                        ? null
                        : String.valueOf(clash ? root.relativize(file) : file.getFileName()),
                    List.of(file.toString()),
                    null,
                    null,
                    settings))
        .toList();
  }
}
