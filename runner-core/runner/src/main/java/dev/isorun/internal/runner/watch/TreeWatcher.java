package dev.isorun.internal.runner.watch;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.runner.support.FileStamps;
import dev.isorun.internal.runner.support.IoErrors;
import java.io.IOException;
import java.nio.file.ClosedWatchServiceException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Tells which files have changed. The system's events only wake it; it then compares the trees with
 * how they were, so that renames, new directories and lost events need no care.
 */
public final class TreeWatcher implements AutoCloseable {
  /** One save may be several writes, and a checkout is many. */
  private static final long QUIET_MS = 25;

  /** A log that never rests must not hold a save back for ever. */
  private static final long LONGEST_MS = 1000;

  private final WatchService service;
  private final Map<Object, WatchKey> keys = new HashMap<>();
  private List<Path> roots;
  private Predicate<Path> skipped;
  private Map<Path, Long> known = Map.of();

  /**
   * @param roots directories or files, which need not exist
   * @param onEvent is called on a thread of the watcher's, when a change is likely
   */
  public TreeWatcher(List<Path> roots, Predicate<Path> skipped, Runnable onEvent) {
    this.roots = roots;
    this.skipped = skipped;
    try {
      this.service = FileSystems.getDefault().newWatchService();
    } catch (IOException e) {
      throw limitReached("max_user_instances", e);
    }
    Thread thread = new Thread(() -> follow(onEvent), "isorun-watcher");
    thread.setDaemon(true);
    thread.start();
  }

  private static SetupException limitReached(String limit, IOException e) {
    return new SetupException(
        "cannot watch the project's files: %s. On Linux, raise the limit with `sudo sysctl fs.inotify.%s=524288`, or close other programs that watch files"
            .formatted(IoErrors.reason(e), limit),
        e);
  }

  private void follow(Runnable onEvent) {
    try {
      while (true) {
        WatchKey key = service.take();
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(LONGEST_MS);
        while (key != null) {
          key.pollEvents();
          key.reset();
          key =
              System.nanoTime() - deadline > 0
                  ? null
                  : service.poll(QUIET_MS, TimeUnit.MILLISECONDS);
        }
        onEvent.run();
      }
    } catch (ClosedWatchServiceException | InterruptedException e) {
      // The watch has ended.
    }
  }

  /** The files that were changed, added or removed since the last call; the first time, all. */
  public synchronized Set<Path> changes() {
    keys.values().removeIf(key -> !key.isValid());
    Map<Path, Long> now = new HashMap<>();
    for (Path root : roots) {
      // A build may delete a root and make it again.
      Stream.iterate(root, Objects::nonNull, Path::getParent)
          .filter(Files::isDirectory)
          .findFirst()
          .ifPresent(this::register);
      now.putAll(FileStamps.each(root, this::skipsOrRegisters));
    }
    Set<Path> changed = FileStamps.differing(known, now);
    known = now;
    return changed;
  }

  /**
   * As {@link #changes}, for other trees from now on. A file that has only entered or left them is
   * no change.
   *
   * @param since in epoch milliseconds; a file that has entered counts if it changed after that
   */
  public synchronized Set<Path> moveTo(
      List<Path> newRoots, Predicate<Path> newSkipped, long since) {
    List<Path> oldRoots = roots;
    roots = newRoots;
    skipped = newSkipped;
    Set<Path> changed = changes();
    changed.removeIf(
        file ->
            known.containsKey(file)
                ? oldRoots.stream().noneMatch(file::startsWith)
                    && file.toFile().lastModified() < since
                : Files.exists(file));
    return changed;
  }

  /** A directory is watched before it is listed, so that no file falls between the two. */
  private boolean skipsOrRegisters(Path path) {
    if (skipped.test(path)) {
      return true;
    }
    if (Files.isDirectory(path)) {
      register(path);
    }
    return false;
  }

  private void register(Path directory) {
    try {
      // Registering waits for another thread, which is too slow to repeat for a large tree.
      Object identity = Files.readAttributes(directory, BasicFileAttributes.class).fileKey();
      WatchKey key = identity == null ? null : keys.get(identity);
      if (key == null || !key.isValid()) {
        key =
            directory.register(
                service,
                StandardWatchEventKinds.ENTRY_CREATE,
                StandardWatchEventKinds.ENTRY_DELETE,
                StandardWatchEventKinds.ENTRY_MODIFY);
        keys.put(requireNonNullElse(identity, directory), key);
      }
    } catch (IOException e) {
      if (Files.isDirectory(directory) && Files.isReadable(directory)) {
        throw limitReached("max_user_watches", e);
      }
    }
  }

  @Override
  public void close() {
    try {
      service.close();
    } catch (IOException e) {
      // The process is about to end.
    }
  }
}
