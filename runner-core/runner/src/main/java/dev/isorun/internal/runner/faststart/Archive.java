package dev.isorun.internal.runner.faststart;

import dev.isorun.internal.fork.jvm.Startup;
import dev.isorun.internal.runner.session.WorkerStarters.Task;
import dev.isorun.internal.runner.support.Digest;
import dev.isorun.internal.runner.support.IoErrors;
import dev.isorun.internal.runner.support.Log;
import dev.isorun.internal.worker.protocol.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One archive during one run. The first JVM that is ever started for each {@link Task} lists the
 * classes that it loads, and the archive is made of those. Thread-safe.
 */
final class Archive {
  /** An archive costs about as much as it saves this many forks. */
  private static final int FORKS_TO_REPAY = 8;

  private final ArchiveFolder folder;
  private final Message recipe;
  private final Startup startup;
  private final Log log;

  /** The lists that this run has asked for. Each gets its proper name once it is complete. */
  private final Map<Task, Path> drafts = new EnumMap<>(Task.class);

  private @Nullable Path file;
  private boolean failed;
  private boolean outdated;
  private boolean building;
  private int forks;

  /** {@code startup} is what a JVM needs in order to take the archive. */
  Archive(ArchiveFolder folder, Message recipe, Startup startup, Log log) {
    this.folder = folder;
    this.recipe = recipe;
    this.startup = startup;
    this.log = log;
    folder.markUsed();
    this.file = folder.archive().orElse(null);
    this.failed = folder.failure().isPresent();
    log.debug(
        file != null
            ? "fast start: the archive is " + file
            : "fast start: no archive" + folder.failure().map(", because "::concat).orElse(" yet"));
  }

  /** The start-up for a JVM. If that lists its classes, {@link #ended} has to follow. */
  synchronized Startup startup(Startup plain, Task task) {
    // A builder may have replaced it, or another run pruned it.
    if (file == null ? building : !Files.exists(file)) {
      file = folder.archive().orElse(null);
    }
    Startup result =
        file == null ? plain : startup.withFlags(List.of("-XX:SharedArchiveFile=" + file));
    outdated |= file == null && !building && task != Task.DISCOVERY;
    if (failed || drafts.containsKey(task) || Files.exists(folder.classList(task.name()))) {
      return result;
    }
    try {
      Path draft = Files.createDirectories(folder.path()).resolve(Digest.unique());
      drafts.put(task, draft);
      return result.listingClassesTo(draft);
    } catch (IOException e) {
      fail(e);
      return result;
    }
  }

  /** Has the archive made during a run that is long enough to gain by it. */
  synchronized void ended(Task task, boolean listed) {
    if (listed) {
      keepList(task);
    }
    if (++forks >= FORKS_TO_REPAY && Files.exists(folder.classList(task.name()))) {
      build();
    }
  }

  /** It may not exist yet. */
  Path classList(Task task) {
    return folder.classList(task.name());
  }

  private void keepList(Task task) {
    Path draft = drafts.get(task);
    if (draft != null && draft.toFile().renameTo(folder.classList(task.name()).toFile())) {
      outdated |= task != Task.DISCOVERY;
    }
  }

  private void build() {
    if (outdated && !failed) {
      outdated = false;
      building = true;
      log.debug("fast start: making an archive in " + folder.path());
      try {
        ArchiveBuilder.start(folder, recipe);
      } catch (IOException e) {
        fail(e);
      }
    }
  }

  private void fail(IOException cause) {
    failed = true;
    log.debug("fast start: cannot write " + folder.path() + ": " + IoErrors.reason(cause));
  }

  /** Leaves a builder at work for the next run, unless this one was interrupted. */
  synchronized void close(boolean interrupted) {
    if (!interrupted) {
      // A template does not end, but has listed all its classes by the time it freezes.
      keepList(Task.TEMPLATE);
      build();
    }
    drafts.values().forEach(draft -> draft.toFile().delete());
  }
}
