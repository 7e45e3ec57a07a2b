package dev.isorun.internal.cli;

import dev.isorun.internal.runner.session.StateDirectory;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where results and logs are kept. */
final class StateOptions {
  @Option(
      names = "--state-dir",
      paramLabel = "DIR",
      description = "For results, logs and caches. Default: .isorun in the project.")
  @Nullable Path directory;

  StateDirectory of(Path root) {
    Path path = directory == null ? root.resolve(StateDirectory.DEFAULT_NAME) : directory;
    return new StateDirectory(path.toAbsolutePath().normalize());
  }

  /** The file that the user named, or else the last results of the project in {@code root}. */
  Path results(@Nullable Path named, Path root) {
    return named != null ? named : of(root).lastResults();
  }
}
