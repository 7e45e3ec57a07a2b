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
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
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

  /**
   * @param startup what a JVM needs in order to take an archive
   * @param name of the archives' folders, which the task completes
   */
  private record Archiving(Startup startup, Message recipe, String name) {}

  private final Cache cache;
  private final boolean fast;
  private final Log log;
  private final Map<Key, Optional<Archiving>> archiving = new HashMap<>();
  private final Map<List<Path>, ArchivePath> paths = new HashMap<>();
  private final Map<String, Archive> archives = new ConcurrentHashMap<>();

  /** The JVMs that did not come up with the added flags. */
  private final Set<Key> refusing = ConcurrentHashMap.newKeySet();

  private @Nullable List<Path> worker;

  public FreshStarters(Cache cache, boolean fast, Log log) {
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
    return startup(jvm, Task.TEMPLATE, Archive::listed);
  }

  @Override
  public <T> T run(Jvm jvm, Task task, Attempt<T> attempt) throws IOException {
    if (!fast || refusing.contains(Key.of(jvm))) {
      return attempt.run(new FreshJvm(plain(jvm)));
    }
    TunedStarter starter = new TunedStarter(task);
    try {
      T result = attempt.run(starter);
      starter.listing.forEach(Archive::listed);
      archiving(jvm).ifPresent(known -> archive(known, task).forkEnded());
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
    private final List<Archive> listing = new CopyOnWriteArrayList<>();
    private volatile boolean addedFlags;

    TunedStarter(Task task) {
      this.task = task;
    }

    @Override
    public Fork start(WorkerRequest request, ForkHost host, ForkFiles files) throws IOException {
      Startup startup = startup(request.jvm(), task, listing::add);
      if (task == Task.DISCOVERY) {
        startup = startup.withFlags(new JvmOptions(request.jvm()).quickCompilation());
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

  /**
   * With the archive of its task, or else that of another. Discovery has none of its own.
   *
   * @param listing is told the archive for which this JVM lists its classes, if it does
   */
  private Startup startup(Jvm jvm, Task task, Consumer<Archive> listing) {
    Archiving known = archiving(jvm).orElse(null);
    if (known == null) {
      return plain(jvm);
    }
    Archive own = archive(known, task);
    Optional<Path> file = own.file();
    for (Task other : Task.values()) {
      file = file.or(() -> archive(known, other).file());
    }
    Startup startup =
        file.map(found -> known.startup().withFlags(List.of("-XX:SharedArchiveFile=" + found)))
            .orElseGet(() -> plain(jvm));
    Optional<Path> list = task == Task.DISCOVERY ? Optional.empty() : own.claimClassList();
    list.ifPresent(unused -> listing.accept(own));
    return list.map(startup::listingClassesTo).orElse(startup);
  }

  private Archive archive(Archiving known, Task task) {
    return archives.computeIfAbsent(
        known.name() + "-" + task.name().toLowerCase(Locale.ROOT),
        name -> new Archive(ArchiveFolder.in(cache, name), known.recipe(), log));
  }

  private synchronized Optional<Archiving> archiving(Jvm jvm) {
    return archiving.computeIfAbsent(
        Key.of(jvm),
        key -> {
          JvmOptions options = new JvmOptions(jvm);
          Optional<String> objection = options.objection().or(this::objectionOfMachine);
          objection.ifPresent(why -> log.debug("fast start: no archive, because " + why));
          return objection.isPresent() ? Optional.empty() : Optional.of(newArchiving(jvm, options));
        });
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

  private Archiving newArchiving(Jvm jvm, JvmOptions options) {
    ArchivePath path = paths.computeIfAbsent(plain(jvm).classPath(), ArchivePath::of);
    Message recipe = ArchiveBuilder.recipe(jvm.jdk(), options, path.jars());
    Digest identity = new Digest().add(recipe.toString()).add(jvm.jdk().version());
    identity.add(ArchiveInputs.key(jvm.jdk(), path.jars(), cache));
    return new Archiving(path.startup().withFlags(options.withArchive()), recipe, identity.hex());
  }

  @Override
  public void close(boolean interrupted) {
    archives.values().forEach(archive -> archive.close(interrupted));
  }
}
