package dev.isorun.internal.runner.faststart;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.base.CannotStartException;
import dev.isorun.internal.fork.jvm.Environment;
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
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Decides how each fork's JVM is brought up. Any trouble with fast start only makes forks slower,
 * and is told under {@code -v}. Thread-safe.
 */
public final class FreshStarters implements WorkerStarters {

  /** The subject of a template, for the archive. */
  private static final Set<String> TEMPLATE = Set.of("(template)");

  /** What is the same for all forks with one JDK, class path and set of options. */
  private record Setup(
      List<String> quickCompilation,
      List<String> laterCompilation,
      List<String> archiveFlags,
      @Nullable ArchivePath path,
      @Nullable ArchiveTrainer trainer) {}

  private record Key(
      Jdk jdk, List<Path> classPath, List<String> args, Map<String, String> options) {}

  private final Cache cache;
  private final boolean fast;
  private final Path scratch;
  private final Log log;
  private final Map<Key, Setup> setups = new HashMap<>();
  private final Map<List<Path>, ArchivePath> paths = new HashMap<>();
  private final Map<String, ArchiveTrainer> trainers = new ConcurrentHashMap<>();
  private final Map<Startup, ArchiveTrainer> templates = new ConcurrentHashMap<>();
  private final AtomicInteger lists = new AtomicInteger();
  private @Nullable List<Path> worker;

  /** {@code scratch} is a directory of this run's own. */
  public FreshStarters(Cache cache, boolean fast, Path scratch, Log log) {
    this.cache = cache;
    this.fast = fast;
    this.scratch = scratch;
    this.log = log;
  }

  /** Why forks on this JDK, with the inherited variables, can have no archive. */
  public static Optional<String> objection(Jdk jdk) {
    Environment inherited = new Environment(Path.of(""), Map.of(), false);
    return new JvmOptions(
            new Jvm(jdk, List.of(), List.of(), List.of(), Map.of(), Map.of(), inherited))
        .objection();
  }

  /** With no archive and no added flags. */
  synchronized Startup plain(Jvm jvm) {
    if (worker == null) {
      worker = cache.bundled("worker");
    }
    return Startup.plain(worker, jvm);
  }

  /** Learns from the fork which classes an archive should hold. */
  @Override
  public <T> T run(Purpose purpose, Attempt<T> attempt) throws IOException {
    Jvm jvm = purpose.jvm();
    Startup startup = of(jvm, purpose.subjects(), purpose.length());
    T result;
    try {
      result = attempt.run(startup.flags().isEmpty() ? new FreshJvm(startup) : tuned(startup));
    } catch (CannotStartException e) {
      if (startup.flags().isEmpty()) {
        throw e;
      }
      result = attempt.run(new FreshJvm(plain(jvm)));
      log.debug("fast start: off, because with it " + e.getMessage());
      synchronized (this) {
        setups.put(key(jvm), new Setup(List.of(), List.of(), List.of(), null, null));
      }
    }
    trainer(jvm)
        .ifPresent(trainer -> trainer.ended(startup, !DISCOVERY.equals(purpose.subjects())));
    return result;
  }

  private WorkerStarter tuned(Startup startup) {
    AtomicBoolean used = new AtomicBoolean();
    return new WorkerStarter() {
      @Override
      public Fork start(WorkerRequest request, ForkHost host, ForkFiles files) throws IOException {
        // Of several ranks, only one can write the list of classes.
        Startup own = used.getAndSet(true) ? of(request.jvm(), Set.of(), Length.UNKNOWN) : startup;
        return new FreshJvm(own).start(request, host, files);
      }

      @Override
      public boolean hasFallback() {
        return true;
      }
    };
  }

  /**
   * With an archive but no tuning flags, since a template sets the compiler's thresholds itself.
   */
  Startup forTemplate(Jvm jvm) {
    Startup startup = withArchive(jvm, TEMPLATE);
    trainer(jvm).ifPresent(trainer -> templates.put(startup, trainer));
    return startup;
  }

  private Startup of(Jvm jvm, Collection<String> subjects, Length length) {
    if (!fast) {
      return plain(jvm);
    }
    Startup startup = withArchive(jvm, subjects);
    if (DISCOVERY.equals(subjects)) {
      return startup.withFlags(setup(jvm).quickCompilation());
    }
    return length == Length.BRIEF ? startup.withFlags(setup(jvm).laterCompilation()) : startup;
  }

  private Startup withArchive(Jvm jvm, Collection<String> subjects) {
    Startup startup = plain(jvm);
    Setup setup = setup(jvm);
    if (setup.trainer() != null) {
      Path list = scratch.resolve("classes-" + lists.incrementAndGet() + ".txt");
      startup =
          setup
              .trainer()
              .startup(startup, requireNonNull(setup.path()), setup.archiveFlags(), subjects, list);
    }
    return startup;
  }

  @Override
  public List<Integer> arrange(List<Purpose> purposes, int jobs) {
    purposes.forEach(purpose -> expect(purpose.jvm(), purpose.subjects().isEmpty() ? 0 : 1));
    return WorkerStarters.super.arrange(purposes, jobs);
  }

  @Override
  public void expect(Jvm jvm, int forks) {
    if (forks > 0) {
      trainer(jvm).ifPresent(trainer -> trainer.expect(forks));
    }
  }

  @Override
  public void close(boolean interrupted) {
    templates.forEach((startup, trainer) -> trainer.learnFrom(startup, true));
    trainers.values().forEach(trainer -> trainer.close(interrupted));
  }

  private Optional<ArchiveTrainer> trainer(Jvm jvm) {
    return fast ? Optional.ofNullable(setup(jvm).trainer()) : Optional.empty();
  }

  private synchronized Setup setup(Jvm jvm) {
    return setups.computeIfAbsent(key(jvm), unused -> newSetup(jvm));
  }

  private static Key key(Jvm jvm) {
    return new Key(jvm.jdk(), jvm.classPath(), jvm.args(), jvm.environment().javaOptions());
  }

  private Setup newSetup(Jvm jvm) {
    JvmOptions options = new JvmOptions(jvm);
    Optional<String> objection =
        options
            .objection()
            .or(
                () ->
                    OperatingSystem.CURRENT
                        .processLimit()
                        .filter(ProcessLimit::isTight)
                        .map(limit -> limit + " leaves no room to build one"));
    if (objection.isEmpty()
        && cache.directory().toString().contains(File.pathSeparator)
        && File.separatorChar == '/') {
      objection = Optional.of("the JVM cannot take a colon in " + cache.directory());
    }
    if (objection.isPresent()) {
      log.debug("fast start: no archive, because " + objection.get());
      return new Setup(
          options.quickCompilation(), options.laterCompilation(), List.of(), null, null);
    }
    ArchivePath path = paths.computeIfAbsent(plain(jvm).classPath(), ArchivePath::of);
    Message recipe = ArchiveBuilder.recipe(jvm.jdk(), options, path.jars());
    Digest identity = new Digest().add(recipe.toString()).add(jvm.jdk().version());
    identity.add(ArchiveInputs.key(jvm.jdk(), path.jars(), cache));
    ArchiveTrainer trainer =
        trainers.computeIfAbsent(
            identity.hex(),
            name ->
                new ArchiveTrainer(
                    cache,
                    new ArchiveFolder(ArchiveFolder.parentIn(cache).resolve(name)),
                    recipe,
                    log));
    return new Setup(
        options.quickCompilation(),
        options.laterCompilation(),
        options.withArchive(),
        path,
        trainer);
  }
}
