package dev.isorun.internal.runner.session;

import dev.isorun.internal.fork.ForkFiles;
import dev.isorun.internal.fork.ForkHost;
import dev.isorun.internal.runner.faststart.Startups;
import dev.isorun.internal.runner.support.Cache;
import dev.isorun.internal.runner.support.IoErrors;
import dev.isorun.internal.runner.support.Log;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;

/** The means to fork, for the time of one command. Thread-safe. */
public final class Session implements AutoCloseable {
  private final Path root;
  private final StateDirectory state;
  private final Log log;
  private final Path directory;
  private final ForkHost host;
  private final Startups startups;
  private final AtomicInteger names = new AtomicInteger();

  /** {@code root} is the project's directory, or else the working directory. */
  public Session(Path root, StateDirectory state, Cache cache, boolean fastStart, Log log) {
    this.root = root;
    this.state = state;
    this.log = log;
    try {
      this.directory = state.newRun();
      this.host = new ForkHost(directory);
    } catch (IOException e) {
      throw IoErrors.cannot("set up a run in " + state.path() + " and the temporary directory", e);
    }
    this.startups = new Startups(cache, fastStart, directory, log);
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

  public ForkHost host() {
    return host;
  }

  public Startups startups() {
    return startups;
  }

  /** The directories for a further fork, named like {@code kind-7}. */
  public ForkFiles files(String kind) throws IOException {
    return host.files(kind + "-" + names.incrementAndGet());
  }

  @Override
  public void close() {
    startups.close(host.isCancelled());
    host.close();
    // Only a run that kept nothing goes.
    directory.toFile().delete();
  }
}
