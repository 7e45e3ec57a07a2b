package dev.isorun.internal.runner.faststart;

import dev.isorun.internal.runner.support.Digest;
import dev.isorun.internal.runner.support.IoErrors;
import dev.isorun.internal.runner.support.Log;
import dev.isorun.internal.worker.protocol.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One archive during one run. If there is none yet, the first JVM that would use it lists the
 * classes that it loads, and the archive is made of those. Thread-safe.
 */
final class Archive {
  /** An archive costs about as much as it saves this many forks. */
  private static final int FORKS_TO_REPAY = 8;

  private final ArchiveFolder folder;
  private final Message recipe;
  private final Log log;
  private @Nullable Path file;
  private @Nullable Path classList;
  private boolean wantsList;
  private boolean listed;
  private boolean building;
  private int forks;

  Archive(ArchiveFolder folder, Message recipe, Log log) {
    this.folder = folder;
    this.recipe = recipe;
    this.log = log;
    folder.markUsed();
    this.file = folder.archive().orElse(null);
    if (file != null) {
      log.debug("fast start: the archive is " + file);
    }
    Optional<String> failure = folder.failure();
    this.wantsList = file == null && failure.isEmpty();
    failure.ifPresent(why -> log.debug("fast start: no archive, because " + why));
  }

  synchronized Optional<Path> file() {
    // Another run may have pruned it.
    if (file == null ? building : !Files.exists(file)) {
      file = folder.archive().orElse(null);
    }
    return Optional.ofNullable(file);
  }

  /** Where the JVM that is about to start is to list its classes, if it is the one. */
  synchronized Optional<Path> claimClassList() {
    if (!wantsList) {
      return Optional.empty();
    }
    wantsList = false;
    try {
      classList = Files.createDirectories(folder.path()).resolve(Digest.unique() + ".classes");
    } catch (IOException e) {
      log.debug("fast start: cannot write " + folder.path() + ": " + IoErrors.reason(e));
    }
    return Optional.ofNullable(classList);
  }

  /** The JVM that claimed the list will have written it by the next call of any method below. */
  synchronized void listed() {
    listed = true;
  }

  /** Has the archive made during a run that is long enough to gain by it. */
  synchronized void forkEnded() {
    if (++forks >= FORKS_TO_REPAY) {
      build();
    }
  }

  private void build() {
    if (listed && !building && classList != null) {
      building = true;
      log.debug("fast start: making an archive in " + folder.path());
      try {
        ArchiveBuilder.start(folder, recipe, classList);
      } catch (IOException e) {
        log.debug("fast start: cannot make an archive: " + IoErrors.reason(e));
      }
    }
  }

  /** Leaves a builder at work for the next run, unless this one was interrupted. */
  synchronized void close(boolean interrupted) {
    if (!interrupted) {
      build();
    }
    if (!building && classList != null) {
      classList.toFile().delete();
    }
  }
}
