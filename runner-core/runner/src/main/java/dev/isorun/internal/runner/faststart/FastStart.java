package dev.isorun.internal.runner.faststart;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.base.CannotStartException;
import dev.isorun.internal.fork.jvm.Environment;
import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.jvm.Startup;
import dev.isorun.internal.runner.support.Cache;
import dev.isorun.internal.runner.support.Digest;
import dev.isorun.internal.runner.support.Log;
import dev.isorun.internal.worker.Message;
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
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Decides how each fork's JVM is brought up. Any trouble with fast start only makes forks slower,
 * and is told under {@code -v}. Thread-safe.
 */
public final class FastStart {
  /** The subject of a fork that only discovers. */
  public static final Set<String> DISCOVERY = Set.of("(discovery)");

  /** What is the same for all forks with one JDK, class path and set of options. */
  private record Setup(
      List<String> tuning,
      List<String> briefTuning,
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
  private final Map<String, ArchiveTrainer> learners = new ConcurrentHashMap<>();
  private final AtomicInteger lists = new AtomicInteger();
  private @Nullable List<Path> worker;

  /** {@code scratch} is a directory of this run's own. */
  public FastStart(Cache cache, boolean fast, Path scratch, Log log) {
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
  public synchronized Startup plain(Jvm jvm) {
    if (worker == null) {
      worker = cache.bundled("worker");
    }
    return Startup.plain(worker, jvm);
  }

  /** For a fork that there is nothing to learn from. */
  public Startup of(Jvm jvm) {
    return of(jvm, Set.of(), false);
  }

  /** One try at running a fork. */
  public interface Attempt<T> {
    T run(Startup startup) throws IOException;
  }

  /**
   * Runs a fork of these test classes, and learns from it. If its JVM does not start, it is tried
   * once more with nothing added.
   *
   * @param brief whether it is expected to end within a few seconds
   */
  public <T> T run(Jvm jvm, Collection<String> subjects, boolean brief, Attempt<T> attempt)
      throws IOException {
    Startup startup = of(jvm, subjects, brief);
    T result;
    try {
      result = attempt.run(startup);
    } catch (CannotStartException e) {
      if (startup.flags().isEmpty()) {
        throw e;
      }
      result = attempt.run(plain(jvm));
      log.debug("fast start: off, because with it " + e.getMessage());
      synchronized (this) {
        setups.put(key(jvm), new Setup(List.of(), List.of(), List.of(), null, null));
      }
    }
    trainer(jvm).ifPresent(trainer -> trainer.ended(startup, !DISCOVERY.equals(subjects)));
    return result;
  }

  private Startup of(Jvm jvm, Collection<String> subjects, boolean brief) {
    Startup startup = plain(jvm);
    if (!fast) {
      return startup;
    }
    Setup setup = setup(jvm);
    if (setup.trainer() != null) {
      Path list = scratch.resolve("classes-" + lists.incrementAndGet() + ".txt");
      startup =
          setup
              .trainer()
              .startup(startup, requireNonNull(setup.path()), setup.archiveFlags(), subjects, list);
    }
    return startup.withFlags(brief ? setup.briefTuning() : setup.tuning());
  }

  /** Announces forks, so that an archive is made during the run only if they repay it. */
  public void expect(Jvm jvm, int forks) {
    trainer(jvm).ifPresent(trainer -> trainer.expect(forks));
  }

  public void close(boolean interrupted) {
    learners.values().forEach(trainer -> trainer.close(interrupted));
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
    Optional<String> objection = options.objection();
    if (objection.isEmpty()
        && cache.directory().toString().contains(File.pathSeparator)
        && File.separatorChar == '/') {
      objection = Optional.of("the JVM cannot take a colon in " + cache.directory());
    }
    if (objection.isPresent()) {
      log.debug("fast start: no archive, because " + objection.get());
      return new Setup(options.tuning(false), options.tuning(true), List.of(), null, null);
    }
    ArchivePath path = paths.computeIfAbsent(plain(jvm).classPath(), ArchivePath::of);
    Message recipe = ArchiveBuilder.recipe(jvm.jdk(), options, path.jars());
    Digest identity = new Digest().add(recipe.toString()).add(jvm.jdk().version());
    identity.addStamp(jvm.jdk().home().resolve("lib/modules")).addStamp(jvm.jdk().java());
    path.jars().forEach(identity::addStamp);
    ArchiveTrainer trainer =
        learners.computeIfAbsent(
            identity.hex(),
            name ->
                new ArchiveTrainer(
                    cache,
                    new ArchiveFolder(ArchiveFolder.parentIn(cache).resolve(name)),
                    recipe,
                    log));
    return new Setup(
        options.tuning(false), options.tuning(true), options.withArchive(), path, trainer);
  }
}
