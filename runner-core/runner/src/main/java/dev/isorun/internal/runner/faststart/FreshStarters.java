package dev.isorun.internal.runner.faststart;

import dev.isorun.internal.fork.base.CannotStartException;
import dev.isorun.internal.fork.clone.Cloner;
import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.jvm.Startup;
import dev.isorun.internal.fork.os.OperatingSystem;
import dev.isorun.internal.fork.os.ProcessLimit;
import dev.isorun.internal.fork.process.Fork;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.ForkHost;
import dev.isorun.internal.fork.process.FreshJvm;
import dev.isorun.internal.fork.process.WorkerRequest;
import dev.isorun.internal.fork.process.WorkerStarter;
import dev.isorun.internal.runner.session.WorkerStarters;
import dev.isorun.internal.runner.support.Cache;
import dev.isorun.internal.runner.support.Digest;
import dev.isorun.internal.runner.support.Log;
import dev.isorun.internal.worker.protocol.Message;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Decides how each fresh JVM is brought up. Any trouble with fast start only makes forks slower,
 * and is told under {@code -v}. Thread-safe.
 */
public final class FreshStarters implements WorkerStarters, Cloner.Startups {
  /** The JVMs of one key can use the same archives. */
  private record Key(
      Jdk jdk, List<Path> classPath, List<String> args, Map<String, String> options) {
    static Key of(Jvm jvm) {
      return new Key(jvm.jdk(), jvm.classPath(), jvm.args(), jvm.environment().javaOptions());
    }
  }

  private final Cache cache;
  private final boolean fast;
  private final Map<List<Object>, String> firstNames;
  private final Log log;
  private final Map<Key, Optional<Archive>> archives = new HashMap<>();

  /** JVMs whose options differ in nothing that shapes an archive have the same one. */
  private final Map<List<Object>, Archive> distinctArchives = new HashMap<>();

  /** The JVMs that did not come up with the added flags. */
  private final Set<Key> refusing = ConcurrentHashMap.newKeySet();

  private @Nullable List<Path> worker;

  /**
   * @param firstNames is kept by the caller for all its runs, and gets each class path's archive
   */
  public FreshStarters(Cache cache, boolean fast, Map<List<Object>, String> firstNames, Log log) {
    this.firstNames = firstNames;
    this.cache = cache;
    this.fast = fast;
    this.log = log;
  }

  /** Why forks on this JDK, with the inherited variables, can have no archive. */
  public static Optional<String> objection(Jdk jdk) {
    return JvmOptions.inherited(jdk).objection();
  }

  @Override
  public synchronized Startup plain(Jvm jvm) {
    if (worker == null) {
      worker = cache.bundled("worker");
    }
    return Startup.plain(worker, jvm);
  }

  @Override
  public Startup forTemplate(Jvm jvm) {
    return startup(jvm, Task.TEMPLATE);
  }

  @Override
  public <T> T run(Jvm jvm, Task task, boolean brief, Attempt<T> attempt) throws IOException {
    if (!fast || refusing.contains(Key.of(jvm))) {
      return attempt.run(new FreshJvm(plain(jvm)));
    }
    TunedStarter starter = new TunedStarter(task, brief);
    try {
      T result = attempt.run(starter);
      archive(jvm).ifPresent(archive -> archive.ended(task, starter.listed));
      return result;
    } catch (CannotStartException e) {
      if (!starter.hasFallback()) {
        throw e;
      }
      T result = attempt.run(new FreshJvm(plain(jvm)));
      log.debug("fast start: off, because with it " + e.getMessage());
      refusing.add(Key.of(jvm));
      return result;
    }
  }

  /** Starts the JVMs of one fork, of which there are several if it has ranks. */
  private final class TunedStarter implements WorkerStarter {
    private final Task task;
    private final boolean brief;
    private volatile boolean listed;
    private volatile boolean addedFlags;

    TunedStarter(Task task, boolean brief) {
      this.task = task;
      this.brief = brief;
    }

    @Override
    public Fork start(WorkerRequest request, ForkHost host, ForkFiles files) throws IOException {
      Startup startup = startup(request.jvm(), task);
      if (startup.classList() != null) {
        listed = true;
      }
      if (task == Task.DISCOVERY) {
        startup = startup.withFlags(new JvmOptions(request.jvm()).quickCompilation());
      } else if (brief) {
        startup = startup.withFlags(new JvmOptions(request.jvm()).laterCompilation());
      }
      if (!startup.flags().isEmpty()) {
        addedFlags = true;
      }
      return new FreshJvm(startup).start(request, host, files);
    }

    @Override
    public boolean hasFallback() {
      return addedFlags;
    }
  }

  @Override
  public boolean allowsSpares() {
    return fast;
  }

  @Override
  public Optional<Path> classesLoadedBy(Jvm jvm) {
    return fast ? archive(jvm).map(archive -> archive.classList(Task.TESTS)) : Optional.empty();
  }

  private Startup startup(Jvm jvm, Task task) {
    Startup plain = plain(jvm);
    return archive(jvm).map(archive -> archive.startup(plain, task)).orElse(plain);
  }

  private synchronized Optional<Archive> archive(Jvm jvm) {
    return archives.computeIfAbsent(Key.of(jvm), key -> findArchive(jvm));
  }

  private Optional<Archive> findArchive(Jvm jvm) {
    JvmOptions options = new JvmOptions(jvm);
    Optional<String> objection = options.objection().or(this::objectionOfMachine);
    if (objection.isPresent()) {
      log.debug("fast start: no archive, because " + objection.get());
      return Optional.empty();
    }
    return Optional.ofNullable(
        distinctArchives.computeIfAbsent(
            List.of(jvm.jdk(), jvm.classPath(), options.shapingArchive(), options.allowsLinking()),
            key -> newArchive(key, jvm, options)));
  }

  private Optional<String> objectionOfMachine() {
    if (cache.directory().toString().contains(File.pathSeparator)) {
      return Optional.of(
          "the JVM cannot take a " + File.pathSeparator + " in " + cache.directory());
    }
    return OperatingSystem.CURRENT
        .processLimit()
        .filter(ProcessLimit::isTight)
        .map(limit -> limit + " leaves no room to build one");
  }

  /** Null if a jar has changed since an earlier run, as a watched module's does with each save. */
  private @Nullable Archive newArchive(List<Object> key, Jvm jvm, JvmOptions options) {
    ArchivePath path = ArchivePath.of(plain(jvm).classPath());
    Message recipe = ArchiveBuilder.recipe(jvm.jdk(), options, path.jars());
    Digest name = new Digest().add(recipe.toString()).add(jvm.jdk().version());
    name.add(ArchiveInputs.key(jvm.jdk(), path.jars(), cache));
    String folder = name.hex();
    if (!firstNames.computeIfAbsent(key, first -> folder).equals(folder)) {
      log.debug("fast start: no archive, because a jar keeps changing");
      return null;
    }
    Startup startup = path.startup().withFlags(options.withArchive());
    return new Archive(ArchiveFolder.in(cache, folder), recipe, startup, log);
  }

  @Override
  public synchronized void close(boolean interrupted) {
    distinctArchives.values().forEach(archive -> archive.close(interrupted));
  }
}
