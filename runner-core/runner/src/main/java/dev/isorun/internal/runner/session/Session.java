package dev.isorun.internal.runner.session;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.launch.ResourcePool;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.ForkHost;
import dev.isorun.internal.runner.faststart.FastStart;
import dev.isorun.internal.runner.support.Cache;
import dev.isorun.internal.runner.support.IoErrors;
import dev.isorun.internal.runner.support.Log;
import dev.isorun.internal.worker.Protocol;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;

/** The means to fork, for the time of one command. Thread-safe. */
public final class Session implements AutoCloseable {
  private static final String RESERVE = "reserve";
  private static final int RESERVE_BYTES = 256 * 1024;

  private final Path root;
  private final StateDirectory state;
  private final Log log;
  private final ResourcePool pool;
  private final Path directory;
  private final ForkHost host;
  private final FastStart startups;
  private final AtomicInteger names = new AtomicInteger();

  /** {@code root} is the project's directory, or else the working directory. */
  public Session(
      Path root, StateDirectory state, Cache cache, boolean fastStart, ResourcePool pool, Log log) {
    this.pool = pool;
    this.root = root;
    this.state = state;
    this.log = log;
    try {
      this.directory = state.newRun();
      this.host = new ForkHost(directory);
    } catch (IOException e) {
      throw IoErrors.cannot("set up a run in " + state.path() + " and the temporary directory", e);
    }
    this.startups = new FastStart(cache, fastStart, directory, log);
  }

  public Path root() {
    return root;
  }

  public StateDirectory state() {
    return state;
  }

  public Log log() {
    return log;
  }

  /** This run's own directory. */
  public Path directory() {
    return directory;
  }

  public ResourcePool pool() {
    return pool;
  }

  public ForkHost host() {
    return host;
  }

  public FastStart startups() {
    return startups;
  }

  /** The directories for a further fork, named like {@code kind-7}. */
  public ForkFiles files(String kind) throws IOException {
    return host.files(kind + "-" + names.incrementAndGet());
  }

  /** Sets disk space aside, so that the results so far can be written when the disk is full. */
  public void reserveSpace() throws IOException {
    Files.write(directory.resolve(RESERVE), new byte[RESERVE_BYTES]);
  }

  /** Once no fork runs: gives back that space, and the logs of forks that an error cut off. */
  public void freeSpace() {
    directory.resolve(RESERVE).toFile().delete();
    for (File fork : requireNonNullElse(directory.toFile().listFiles(), new File[0])) {
      if (new File(fork, Protocol.REQUEST_FILE).exists()) {
        FileTrees.delete(fork.toPath());
      }
    }
  }

  @Override
  public void close() {
    startups.close(host.isCancelled());
    host.close();
    // Only a run that kept nothing goes.
    directory.toFile().delete();
  }
}
