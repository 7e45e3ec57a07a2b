package dev.isorun.internal.runner.faststart;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.base.ExternalCommand;
import dev.isorun.internal.fork.jvm.Startup;
import dev.isorun.internal.runner.support.Cache;
import dev.isorun.internal.runner.support.IoErrors;
import dev.isorun.internal.runner.support.Log;
import dev.isorun.internal.worker.protocol.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One archive during one run: hands it to forks, watches which classes the forks of new test
 * classes load, and has the archive made, or made again, when that is worth its cost. Thread-safe.
 */
final class ArchiveTrainer {
  /** An archive costs about as much as it saves this many forks. */
  private static final int FORKS_TO_REPAY = 8;

  /** A larger archive saves less than the first, so it takes more forks and classes to repay. */
  private static final int FORKS_TO_REPAY_GROWTH = 40;

  private static final int NEW_CLASSES_DURING_RUN = 400;
  private static final int NEW_CLASSES_AFTER_RUN = 40;

  /** After so many forks in a row that taught nothing, the rest are taken to be alike. */
  private static final int DULL_FORKS = 12;

  private static final String RECORD = "-XX:DumpLoadedClassList=";

  private final Cache cache;
  private final ArchiveFolder folder;
  private final Message recipe;
  private final Log log;
  private final Set<String> subjects = new LinkedHashSet<>();
  private final Map<String, ArchivePath> recording = new HashMap<>();
  private ArchiveFolder.@Nullable Archive archive;
  private @Nullable ClassList classes;
  private @Nullable Process builder;
  private int classesInBuild;
  private boolean failed;
  private boolean changed;
  private boolean sawTests;
  private int dullForks;
  private int started;
  private int expected = -1;

  ArchiveTrainer(Cache cache, ArchiveFolder folder, Message recipe, Log log) {
    this.cache = cache;
    this.folder = folder;
    this.recipe = recipe;
    this.log = log;
    ArchiveFolder.read(folder.subjects()).lines().forEach(subjects::add);
    folder.markUsed();
    lookForArchive();
    if (archive == null) {
      subjects.clear();
    }
  }

  private void lookForArchive() {
    archive = folder.archive().orElse(null);
    Optional<String> failure = folder.failure();
    failed = failure.isPresent();
    if (archive != null) {
      log.debug("fast start: " + archive.classes() + " classes in " + archive.file());
    } else {
      log.debug(
          "fast start: "
              + failure.map(why -> "no archive, because " + why).orElse("no archive yet"));
    }
  }

  /** So many more forks are to come. */
  synchronized void expect(int forks) {
    expected = Math.max(expected, started) + forks;
  }

  /**
   * The start-up for a fork.
   *
   * @param recordTo where it may list its classes, if any of its subjects is new
   */
  synchronized Startup startup(
      Startup plain,
      ArchivePath path,
      List<String> archiveFlags,
      Collection<String> about,
      Path recordTo) {
    started++;
    boolean built = builder != null && !builder.isAlive();
    if (built || (archive != null && !Files.exists(archive.file()))) {
      builder = built ? null : builder;
      lookForArchive();
    }
    Startup startup = plain;
    if (archive != null) {
      startup =
          path.startup()
              .withFlags(archiveFlags)
              .withFlags(List.of("-XX:SharedArchiveFile=" + archive.file()));
    }
    if (!failed && subjects.addAll(about)) {
      changed = true;
      if (dullForks < DULL_FORKS) {
        // The JVM expands %p in the name.
        String flag = RECORD + recordTo.toString().replace("%", "%%");
        recording.put(flag, path);
        return startup.withFlags(List.of(flag));
      }
    }
    return startup;
  }

  /** Takes in the list of a JVM that has ended, if it made one. */
  synchronized void learnFrom(Startup startup, boolean ranTests) {
    for (String flag : startup.flags()) {
      ArchivePath path = recording.remove(flag);
      if (path != null) {
        learn(flag, path);
        sawTests |= ranTests;
      }
    }
  }

  /** As {@link #learnFrom}, and has an archive made if the forks to come will repay it. */
  synchronized void ended(Startup startup, boolean ranTests) {
    learnFrom(startup, ranTests);
    int toCome = expected < 0 ? started : expected - started;
    boolean first = archive == null;
    if (builder == null
        && sawTests
        && toCome >= (first ? FORKS_TO_REPAY : FORKS_TO_REPAY_GROWTH)
        && newClasses() >= (first ? 1 : NEW_CLASSES_DURING_RUN)) {
      build(false);
    }
  }

  private void learn(String flag, ArchivePath path) {
    Path file = Path.of(flag.substring(RECORD.length()).replace("%%", "%"));
    if (classes == null) {
      classes = new ClassList();
      classes.add(ArchiveFolder.read(folder.classList()), name -> false);
    }
    int added =
        classes.add(
            ArchiveFolder.read(file), name -> path.directoryClasses().contains(name + ".class"));
    dullForks = added == 0 ? dullForks + 1 : 0;
    file.toFile().delete();
  }

  private int newClasses() {
    int held = Math.max(classesInBuild, archive == null ? 0 : archive.classes());
    return classes == null || failed ? 0 : classes.size() - held;
  }

  private void build(boolean afterRun) {
    try {
      save();
      ArchiveFolder.write(folder.recipe(), recipe.toString());
      classesInBuild = requireNonNull(classes).size();
      log.debug("fast start: making an archive of " + classesInBuild + " classes");
      ProcessBuilder command = ArchiveBuilder.command(cache, folder);
      if (afterRun) {
        ArchiveBuilder.leaveRunning(command);
      } else {
        builder = ArchiveBuilder.startDetached(command);
      }
    } catch (IOException e) {
      failed = true;
      log.debug("fast start: cannot write " + folder.path() + ": " + IoErrors.reason(e));
    }
  }

  private void save() throws IOException {
    if (classes != null) {
      ArchiveFolder.write(folder.classList(), classes.text());
    }
    ArchiveFolder.write(folder.subjects(), String.join("\n", subjects));
  }

  /** Leaves a builder at work for the next run, unless this one was interrupted. */
  synchronized void close(boolean interrupted) {
    if (interrupted) {
      if (builder != null) {
        ExternalCommand.end(builder);
      }
      return;
    }
    if (sawTests && newClasses() >= NEW_CLASSES_AFTER_RUN) {
      build(true);
    } else if (changed && !failed) {
      try {
        save();
      } catch (IOException e) {
        // The next run watches the same forks again.
      }
    }
  }
}
