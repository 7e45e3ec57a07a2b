package dev.isorun.internal.runner.session;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.clone.Cloning;
import dev.isorun.internal.fork.launch.ResourcePool;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.ForkHost;
import dev.isorun.internal.runner.overlap.Overlaps;
import dev.isorun.internal.runner.support.Cancellation;
import dev.isorun.internal.runner.support.IoErrors;
import dev.isorun.internal.runner.support.Log;
import dev.isorun.internal.worker.protocol.Protocol;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/** What the forks of one command share: its directory, processes and resources. Thread-safe. */
public final class Session implements AutoCloseable {
  private static final String RESERVE = "reserve";
  private static final int RESERVE_BYTES = 256 * 1024;

  private final Path root;
  private final StateDirectory state;
  private final Log log;
  private final Cancellation cancellation;
  private final ResourcePool pool;
  private final Path directory;
  private final ForkHost host;
  private final WorkerStarters starters;
  private final Cloning cloning;
  private final Overlaps overlaps;
  private final SlotNumbers slots = new SlotNumbers();
  private final AtomicInteger names = new AtomicInteger();

  /**
   * @param root the project's directory, or else the working directory
   * @param overlapAt the ports and paths at which the user lets forks meet
   * @param cloning given this run's host
   */
  public Session(
      Path root,
      StateDirectory state,
      ResourcePool pool,
      Log log,
      Cancellation cancellation,
      List<String> overlapAt,
      WorkerStarters starters,
      Function<ForkHost, Cloning> cloning) {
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
    this.cancellation = cancellation;
    cancellation.onCancel(host::cancel);
    this.starters = starters;
    this.cloning = cloning.apply(host);
    this.overlaps = new Overlaps(host, root, overlapAt, state.internal("overlaps"), log);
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

  public Cancellation cancellation() {
    return cancellation;
  }

  /** This run's own directory. */
  public Path directory() {
    return directory;
  }

  public ResourcePool pool() {
    return pool;
  }

  public SlotNumbers slots() {
    return slots;
  }

  public ForkHost host() {
    return host;
  }

  public WorkerStarters starters() {
    return starters;
  }

  public Cloning cloning() {
    return cloning;
  }

  public Overlaps overlaps() {
    return overlaps;
  }

  /** The directories for a further fork, named like {@code kind-7}. */
  public ForkFiles files(String kind) throws IOException {
    return host.files(kind + "-" + names.incrementAndGet());
  }

  /** Sets disk space aside, so that the results so far can be written when the disk is full. */
  public void reserveSpace() throws IOException {
    Files.write(directory.resolve(RESERVE), new byte[RESERVE_BYTES]);
  }

  /**
   * Call when no fork runs. Deletes the reserve, and the directories of forks that an error cut
   * off.
   */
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
    overlaps.close();
    cloning.close();
    starters.close(host.isCancelled());
    host.close();
    slots.close();
    // This succeeds only if the directory is empty.
    directory.toFile().delete();
  }
}
