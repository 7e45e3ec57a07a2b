package dev.isorun.internal.runner.session;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.base.PrivateFiles;
import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.process.ForkHost;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import dev.isorun.internal.runner.results.Journal;
import dev.isorun.internal.runner.support.Digest;
import dev.isorun.internal.runner.support.IoErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** {@code .isorun/}: the last results, a directory for each recent run, and caches. */
public record StateDirectory(Path path) {
  public static final String DEFAULT_NAME = ".isorun";

  private static final int KEPT_RUNS = 10;
  private static final Duration LEAST_AGE_TO_PRUNE = Duration.ofSeconds(10);
  private static final Pattern RUN_NAME = Pattern.compile("\\d{13}-\\d+-\\p{XDigit}{16}");

  /** The one that {@code --state-dir} names, or else that of the project in {@code root}. */
  public static StateDirectory of(Path root, Options options) {
    return new StateDirectory(
        options.get(Option.STATE_DIR, root.resolve(DEFAULT_NAME)).toAbsolutePath().normalize());
  }

  /** Where each run leaves its results, replacing those of the one before. */
  public Path results() {
    return path.resolve("results.json");
  }

  /** The last run's results, or its journal if it was killed or is still going. */
  public Path lastResults() {
    return findLastResults()
        .orElseThrow(
            () ->
                new UsageException(
                    "no results in %s: run tests first, or name a results file or --state-dir"
                        .formatted(path)));
  }

  /** As {@link #lastResults}; empty if there has been no run. */
  public Optional<Path> findLastResults() {
    long written = results().toFile().lastModified();
    return runs().stream()
        .map(run -> run.resolve(Journal.FILE_NAME))
        .filter(journal -> journal.toFile().lastModified() > written)
        .findFirst()
        .or(() -> Optional.of(results()).filter(Files::exists));
  }

  /** Creates the directory, which keeps itself out of git. */
  public void create() {
    try {
      Files.createDirectories(path.resolve("runs"));
      Path ignore = path.resolve(".gitignore");
      if (!Files.exists(ignore)) {
        Files.writeString(ignore, "*\n");
      }
    } catch (IOException e) {
      throw new SetupException(
          "cannot create %s: %s. Name another place with --state-dir"
              .formatted(path, IoErrors.reason(e)));
    }
  }

  Path newRun() throws IOException {
    create();
    prune();
    // Private, because logs and crash dumps may hold secrets that only reports mask.
    return PrivateFiles.createDirectory(
        path.resolve("runs").resolve(System.currentTimeMillis() + "-" + Digest.unique()));
  }

  private void prune() {
    long newest = System.currentTimeMillis() - LEAST_AGE_TO_PRUNE.toMillis();
    runs().stream()
        .skip(KEPT_RUNS - 1)
        .filter(run -> run.toFile().lastModified() < newest && !ForkHost.isInUse(run))
        .forEach(FileTrees::delete);
  }

  /** Newest first. */
  private List<Path> runs() {
    Path runs = path.resolve("runs");
    return Arrays.stream(requireNonNullElse(runs.toFile().list(), new String[0]))
        .filter(RUN_NAME.asMatchPredicate())
        .sorted(Comparator.reverseOrder())
        .map(runs::resolve)
        .toList();
  }
}
