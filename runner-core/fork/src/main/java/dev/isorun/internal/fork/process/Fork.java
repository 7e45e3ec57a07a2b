package dev.isorun.internal.fork.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.model.LogSlice;
import dev.isorun.internal.fork.os.ForkLogs;
import dev.isorun.internal.fork.os.ProcessTree;
import dev.isorun.internal.fork.touch.Recording;
import dev.isorun.internal.worker.protocol.CloneProtocol;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** One running process. Enforces its timeout, and ends it together with its descendants. */
public final class Fork {
  /** How long a JVM may take to exit, where no build says otherwise. */
  public static final Duration USUAL_EXIT_LIMIT = Duration.ofSeconds(5);

  private static final long POLL_MS = 50;
  private static final Duration DUMP_WAIT = Duration.ofSeconds(3);
  private static final Duration TERM_GRACE = Duration.ofSeconds(2);
  private static final Duration KILL_WAIT = Duration.ofSeconds(10);
  private static final long LEFTOVER_GRACE_MS = 200;
  private static final long LAST_OUTPUT_MS = 1000;
  private static final long DISCARD_STEP = 64L << 20;
  private static final Set<String> PROGRESS =
      Set.of(
          Protocol.STARTED,
          Protocol.FINISHED,
          Protocol.SCANNED,
          Protocol.BROKEN,
          CloneProtocol.CLOCK_STARTED);

  /** Called on the thread that waits for the fork. */
  public interface Observer {
    void on(Message event);

    /** For a process that writes no events: whether a test began or ended since the last call. */
    default boolean madeProgress() throws IOException {
      return false;
    }

    /** Called several times a second, with the time since the last start or finish. */
    default void waiting(Duration sinceProgress) {}
  }

  private final ForkHost host;
  private final ProcessTree tree;
  private final ForkFiles files;
  private final long startedAt = System.nanoTime();
  private final Map<String, Message> stateEvents = new HashMap<>();
  private final Map<Path, Long> discardedTo = new HashMap<>();
  private long progressAt = startedAt;
  private Duration exitLimit = USUAL_EXIT_LIMIT;
  private Duration waited = Duration.ZERO;
  private Future<?> output = CompletableFuture.completedFuture(null);
  private @Nullable Throwable outputLoss;
  private boolean sparesDescendants;
  private boolean progressed;
  private boolean exiting;
  private boolean failed;
  private boolean interrupted;
  private LogOffsets mark = LogOffsets.START;

  public Fork(ForkHost host, ProcessTree tree, ForkFiles files) {
    this.host = host;
    this.tree = tree;
    this.files = files;
  }

  /** The same process, not yet waited for, stopped and cancelled through another host. */
  public Fork watchedBy(ForkHost other) {
    return new Fork(other, tree, files);
  }

  /** Gives its shutdown hooks this long. Returns this. */
  public Fork exitingWithin(Duration limit) {
    exitLimit = limit;
    return this;
  }

  /** Lets what it leaves running live until the host is closed, as a service. Returns this. */
  public Fork sparingDescendants() {
    sparesDescendants = true;
    return this;
  }

  /** Has it last beyond the end of its process, until that of its output. Returns this. */
  Fork lastingUntil(Future<?> endOfOutput) {
    output = endOfOutput;
    return this;
  }

  public ProcessTree tree() {
    return tree;
  }

  /** The process that was started: the JVM, or its wrapper. */
  public long pid() {
    return tree.process().pid();
  }

  /**
   * Waits for the end. Nothing of the fork runs afterwards, whatever is thrown.
   *
   * @param startUp the limit until the first test or container starts
   * @param timeout the limit from each start or finish to the next
   */
  public Exit await(Duration startUp, Duration timeout, Observer observer) throws IOException {
    Exit.Cause cause;
    long quietMs;
    List<String> leftovers = List.of();
    List<String> survivors = List.of();
    boolean clean = false;
    try (EventReader reader = new EventReader(files.events())) {
      cause = watch(reader, startUp, timeout, observer);
      if (cause == Exit.Cause.TIMEOUT && !tree.process().isAlive()) {
        leftovers = describe(tree.members());
      }
      quietMs = since(progressAt).toMillis();
      failed |= cause == Exit.Cause.TIMEOUT || (cause == Exit.Cause.ITSELF && endedBadly());
      if (cause == Exit.Cause.ITSELF && sparesDescendants) {
        host.endOnClose(this);
        clean = true;
      } else if (cause == Exit.Cause.ITSELF) {
        leftovers = tree.members().isEmpty() ? tree.endedElsewhere() : leftovers();
        clean = leftovers.isEmpty();
      } else {
        host.peers().ending(cause);
        if (cause != Exit.Cause.CANCELLED) {
          dumpThreads(reader);
        }
        host.peers().beforeKill();
        if (cause != Exit.Cause.STUCK_EXITING && !isStopped()) {
          askToEnd();
        }
      }
    } finally {
      if (!clean) {
        survivors = kill();
      }
      awaitOutput(LAST_OUTPUT_MS);
      host.control().output().close(files);
      if (failed) {
        files.keepTemporary();
      }
      FileTrees.delete(files.temporary());
      tree.release();
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
    if (outputLoss instanceof UncheckedIOException e && files.role() == ForkLogs.Role.JUDGED) {
      throw e.getCause();
    }
    Message hello = stateEvents.get(Protocol.HELLO);
    return new Exit(
        cause,
        cause == Exit.Cause.ITSELF ? tree.process().exitValue() : null,
        hello == null || hello.find("pid") == null ? tree.process().pid() : hello.number("pid"),
        since(startedAt).toMillis(),
        quietMs,
        stateEvents,
        leftovers,
        survivors);
  }

  /** So that a coverage agent can write and a launcher can clean up. Windows has no SIGTERM. */
  private void askToEnd() throws IOException {
    if (ProcessHandle.current().supportsNormalTermination()) {
      tree.members().forEach(ProcessHandle::destroy);
    } else if (stateEvents.containsKey(Protocol.HELLO)) {
      files.directory().resolve(Protocol.END_FILE).toFile().createNewFile();
    } else {
      return;
    }
    waitFor(TERM_GRACE.toMillis());
  }

  private boolean endedBadly() {
    boolean inItsTests =
        progressed
            && stateEvents.containsKey(Protocol.HELLO)
            && !stateEvents.containsKey(Protocol.DONE);
    return inItsTests || tree.process().exitValue() != 0;
  }

  private Exit.Cause watch(
      EventReader reader, Duration startUp, Duration timeout, Observer observer)
      throws IOException {
    boolean stopSent = false;
    host.peers().watching(tree);
    while (true) {
      boolean ended = waitFor(POLL_MS) && awaitOutput(POLL_MS);
      LogOffsets printed = ended ? mark : files.printed();
      reader.drain(event -> accept(event, observer));
      boolean began = progressed || exiting || stateEvents.containsKey(Protocol.OUT_OF_MEMORY);
      Recording recording = files.recording();
      if (isStopped() || (ended && recording != null && recording.isLate())) {
        return Exit.Cause.CANCELLED;
      }
      if (recording != null) {
        Duration waitedSoFar = recording.waited();
        progressAt += waitedSoFar.minus(waited).toNanos();
        waited = waitedSoFar;
      }
      if (!host.isCancelled() && tree.handOver(ended, began)) {
        continue;
      }
      if (ended) {
        return Exit.Cause.ITSELF;
      }
      if (observer.madeProgress()) {
        progressed = true;
        progressAt = System.nanoTime();
      }
      if (host.isCancelled() || interrupted) {
        return Exit.Cause.CANCELLED;
      }
      if (!exiting && host.peers().timedOut()) {
        return Exit.Cause.TIMEOUT;
      }
      if (!exiting && host.peers().areStarting()) {
        progressAt = System.nanoTime();
      }
      Duration quiet = since(progressAt);
      if (quiet.compareTo(exiting ? exitLimit : progressed ? timeout : startUp) > 0) {
        return exiting ? Exit.Cause.STUCK_EXITING : Exit.Cause.TIMEOUT;
      }
      if (!stopSent && (host.isStopping() || (recording != null && recording.isDiscarded()))) {
        stopSent = files.directory().resolve(Protocol.STOP_FILE).toFile().createNewFile();
      }
      observer.waiting(quiet);
      tree.observe();
      discardFlood(files.stdout(), mark.out(), printed.out());
      discardFlood(files.stderr(), mark.err(), printed.err());
    }
  }

  private boolean isStopped() {
    return files.recording() != null && files.recording().isStopped();
  }

  private void accept(Message event, Observer observer) {
    if (PROGRESS.contains(event.type())) {
      progressed = true;
      progressAt = System.nanoTime();
      mark = mark.advancedTo(event);
      host.control().output().flush(files);
      failed |= event.type().equals(Protocol.BROKEN) || "failed".equals(event.find("status"));
      if (event.type().equals(Protocol.BROKEN)) {
        stateEvents.put(event.type(), event);
      }
    } else if (event.type().equals(CloneProtocol.CLOCK_STOPPED)) {
      progressed = false;
      progressAt = System.nanoTime();
    } else {
      stateEvents.put(event.type(), event);
      if (event.type().equals(Protocol.DONE) || event.type().equals(Protocol.EXITING)) {
        exiting = true;
        progressAt = System.nanoTime();
      }
    }
    observer.on(event);
  }

  /** Keeps a test that prints without end from filling the disk. Its start and its end stay. */
  private void discardFlood(Path log, long testStart, long length) {
    long from = Math.max(testStart + LogSlice.KEPT_BYTES, LogSlice.LOG_LIMIT);
    from = Math.max(from, discardedTo.getOrDefault(log, 0L));
    long to = length - LogSlice.KEPT_BYTES;
    if (to - from >= DISCARD_STEP && files.role() != ForkLogs.Role.JUDGED) {
      host.control().discard(log, from, to);
      discardedTo.put(log, to);
    }
  }

  private void dumpThreads(EventReader reader) throws IOException {
    if (!stateEvents.containsKey(Protocol.HELLO)) {
      String stacks = NativeStacks.of(tree.inspectable()).orElse(null);
      if (stacks != null) {
        stateEvents.put(
            Protocol.THREADS,
            new Message(Protocol.THREADS).with("trace", stacks).with("others", ""));
        Files.writeString(files.threadDump(), stacks);
      }
      return;
    }
    files.directory().resolve(Protocol.DUMP_FILE).toFile().createNewFile();
    long askedAt = System.nanoTime();
    boolean ended = false;
    while (!ended && !host.isCancelled() && since(askedAt).compareTo(DUMP_WAIT) < 0) {
      ended = waitFor(POLL_MS);
      reader.drain(
          event -> {
            if (event.type().equals(Protocol.THREADS)) {
              stateEvents.put(event.type(), event);
            }
          });
      Message dump = stateEvents.get(Protocol.THREADS);
      if (dump != null) {
        Files.write(files.threadDump(), (dump.get("trace") + dump.get("others")).getBytes(UTF_8));
        return;
      }
    }
  }

  /** The processes left running. Waits briefly first, as a helper process may be about to exit. */
  private List<String> leftovers() {
    for (long ms = 0; ms < LEFTOVER_GRACE_MS && !tree.members().isEmpty(); ms += POLL_MS) {
      pause(POLL_MS);
    }
    return describe(tree.members());
  }

  /**
   * Ends the processes that were spared, unless the pid by which they are found is another's now.
   */
  void endSpared() {
    if (ProcessHandle.of(pid()).isEmpty()) {
      kill();
    }
  }

  private List<String> kill() {
    long firstTry = System.nanoTime();
    List<ProcessHandle> alive = tree.members();
    while (!alive.isEmpty() && since(firstTry).compareTo(KILL_WAIT) < 0) {
      alive.forEach(ProcessHandle::destroyForcibly);
      pause(10);
      alive = tree.members();
    }
    return describe(alive);
  }

  private static List<String> describe(List<ProcessHandle> processes) {
    List<String> names = new ArrayList<>();
    for (ProcessHandle process : processes) {
      String line = process.info().commandLine().or(process.info()::command).orElse("?");
      names.add(
          (line.length() > 120 ? line.substring(0, 120) + "..." : line)
              + (" (pid " + process.pid() + ")"));
    }
    return names;
  }

  private boolean waitFor(long millis) {
    try {
      return tree.process().waitFor(millis, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      interrupted = true;
      return false;
    }
  }

  private boolean awaitOutput(long millis) {
    try {
      output.get(millis, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      interrupted = true;
    } catch (ExecutionException e) {
      outputLoss = e.getCause();
    } catch (TimeoutException e) {
      // The result says so.
    }
    return output.isDone();
  }

  private void pause(long millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      interrupted = true;
    }
  }

  private static Duration since(long nanoTime) {
    return Duration.ofNanos(System.nanoTime() - nanoTime);
  }
}
