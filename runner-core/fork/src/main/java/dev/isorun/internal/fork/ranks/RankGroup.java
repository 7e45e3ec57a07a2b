package dev.isorun.internal.fork.ranks;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.launch.Launcher;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.fork.model.TestOutcome;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.fork.os.ProcessTree;
import dev.isorun.internal.fork.process.Exit;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.ForkHost;
import dev.isorun.internal.fork.process.Peers;
import dev.isorun.internal.fork.run.TestFork;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Runs the ranks of a test side by side, and ends them together. */
final class RankGroup {
  /** How long the others get to end by themselves, once a rank has gone. */
  private static final Duration RELEASE_GRACE = Duration.ofSeconds(5);

  private final ForkHost host;
  private final Launcher.Allocation allocation;
  private final IntFunction<Map<String, @Nullable String>> variables;
  private final Rendezvous rendezvous;
  private final List<Part> parts = new ArrayList<>();
  private final CountDownLatch starting;
  private final CountDownLatch running;
  private final Set<String> announced = new HashSet<>();
  private volatile @Nullable Throwable fault;
  private volatile boolean stuck;

  RankGroup(
      ForkHost host,
      Launcher.Allocation allocation,
      IntFunction<Map<String, @Nullable String>> variables) {
    int size = allocation.nodes().size();
    this.host = host;
    this.allocation = allocation;
    this.variables = variables;
    this.rendezvous = new Rendezvous(size);
    this.starting = new CountDownLatch(size);
    this.running = new CountDownLatch(size);
  }

  TestFork.Report run(ForkFiles files, TestFork.Listener listener, Placement.Member member)
      throws IOException {
    int size = allocation.nodes().size();
    Path bootstrap = files.directory().resolve("bootstrap");
    SkipWatch skips = new SkipWatch(files.temporary(), this::endAsStuck);
    for (int rank = 0; rank < size; rank++) {
      parts.add(new Part(rank, files.ofRank(rank).create(), listener, skips));
    }
    RankHub hub = new RankHub(rendezvous, size, allocation.isRemote(), bootstrap);
    try (hub;
        skips) {
      List<Thread> threads =
          parts.stream()
              .map(
                  part -> new Thread(() -> part.run(member, bootstrap), "isorun-rank-" + part.rank))
              .toList();
      threads.forEach(Thread::start);
      join(threads);
    }
    if (fault instanceof IOException e) {
      throw e;
    }
    if (fault instanceof RuntimeException e) {
      throw e;
    }
    if (fault instanceof Error e) {
      throw e;
    }
    List<RankVerdicts.Ended> ended = parts.stream().map(Part::ended).toList();
    new RankVerdicts(ended, rendezvous, files).merge().forEach(listener::finished);
    return report(parts.stream().map(part -> requireNonNull(part.report)).toList());
  }

  private void endAsStuck(int skipped, String message) {
    if (rendezvous.stall() == null) {
      rendezvous.left(skipped, Verdict.of(Verdict.Kind.FAILED, message));
      stuck = true;
    }
  }

  static void join(List<Thread> threads) {
    boolean interrupted = false;
    for (Thread thread : threads) {
      while (thread.isAlive()) {
        try {
          thread.join();
        } catch (InterruptedException e) {
          interrupted = true;
          threads.forEach(Thread::interrupt);
        }
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** The rank that went first knows best what is left to run. */
  private TestFork.Report report(List<TestFork.Report> reports) {
    TestFork.Report lead = reports.get(requireNonNullElse(rendezvous.first(), 0));
    Exit exit = lead.exit();
    return new TestFork.Report(
        new Exit(
            exit.cause(),
            exit.code(),
            reports.get(0).exit().pid(),
            reports.stream().mapToLong(each -> each.exit().durationMs()).max().orElse(0),
            exit.quietMs(),
            exit.stateEvents(),
            exit.leftovers(),
            reports.stream().flatMap(each -> each.exit().survivors().stream()).toList()),
        lead.remaining(),
        lead.testMs());
  }

  /** One rank, on its own thread. */
  private final class Part implements TestFork.Listener, Peers {
    final int rank;
    private final ForkFiles files;
    private final TestFork.Listener listener;
    private final SkipWatch skips;
    private final Map<String, TestOutcome> outcomes = new LinkedHashMap<>();
    private TestFork.@Nullable Report report;
    private boolean started;
    private volatile boolean stopped;
    private volatile boolean cutOff;

    Part(int rank, ForkFiles files, TestFork.Listener listener, SkipWatch skips) {
      this.skips = skips;
      this.rank = rank;
      this.files = files;
      this.listener = listener;
    }

    void run(Placement.Member member, Path bootstrap) {
      try {
        Map<String, @Nullable String> own = new TreeMap<>(variables.apply(rank));
        own.put(RankChannel.FILE_VARIABLE, bootstrap.toString());
        report =
            member.run(
                rank, new RankHost(host, allocation, rank, own, this, this::hasToGo), files, this);
        if (outcomes.values().stream()
            .allMatch(outcome -> outcome.verdict().kind() == Verdict.Kind.PASSED)) {
          rendezvous.left(rank, Verdict.of(Verdict.Kind.PASSED, null));
        }
      } catch (IOException | RuntimeException | Error e) {
        fault = requireNonNullElse(fault, e);
      } finally {
        skips.ended(rank);
        markStarted();
        markStopped();
      }
    }

    /**
     * The rank that went first may clean up at leisure, unless it could be waiting for one that was
     * cut off.
     */
    private boolean hasToGo() {
      return fault != null
          || stuck
          || (rendezvous.sinceRelease().compareTo(RELEASE_GRACE) > 0
              && rendezvous.stall() == null
              && (!Objects.equals(rendezvous.first(), rank)
                  || parts.stream().anyMatch(part -> part.cutOff)));
    }

    RankVerdicts.Ended ended() {
      boolean takenDown =
          allocation.wasCut(rank) && requireNonNull(report).exit().cause() == Exit.Cause.ITSELF;
      return new RankVerdicts.Ended(
          requireNonNull(report).exit(), outcomes, files, takenDown, skips.skips().get(rank));
    }

    private void markStarted() {
      if (!started) {
        started = true;
        starting.countDown();
      }
    }

    private void markStopped() {
      if (!stopped) {
        stopped = true;
        running.countDown();
      }
    }

    @Override
    public void running(long pid) {
      if (rank == 0) {
        synchronized (announced) {
          listener.running(pid);
        }
      }
    }

    @Override
    public void started(TestInfo test) {
      markStarted();
      synchronized (announced) {
        if (announced.add(test.id())) {
          listener.started(test);
        }
      }
    }

    @Override
    public void waiting(TestInfo test, Duration elapsed) {
      if (parts.stream().limit(rank).allMatch(part -> part.stopped)) {
        synchronized (announced) {
          listener.waiting(test, elapsed);
        }
      }
    }

    @Override
    public void failing(Verdict verdict) {
      rendezvous.left(rank, verdict);
    }

    @Override
    public void skipping(String reason) {
      skips.skipped(rank, reason);
    }

    @Override
    public void watching(ProcessTree tree) {
      skips.started(rank, tree);
    }

    @Override
    public void finished(TestOutcome outcome) {
      outcomes.put(outcome.test().id(), outcome);
      Verdict.Kind kind = outcome.verdict().kind();
      if (kind == Verdict.Kind.SKIPPED && outcome.test().engine().equals(TestInfo.GOOGLE_TEST)) {
        skipping(String.valueOf(outcome.verdict().message()));
      } else if (kind != Verdict.Kind.PASSED && kind != Verdict.Kind.TIMED_OUT) {
        rendezvous.left(rank, outcome.verdict());
      }
    }

    @Override
    public boolean areStarting() {
      return started && starting.getCount() > 0;
    }

    @Override
    public boolean timedOut() {
      return rendezvous.stall() != null;
    }

    @Override
    public void ending(Exit.Cause cause) {
      cutOff = cause == Exit.Cause.CANCELLED;
      markStarted();
      if (cause == Exit.Cause.TIMEOUT) {
        rendezvous.timeOut();
        // The stacks are next, and only one gdb can attach.
        skips.close();
      } else if (cause == Exit.Cause.STUCK_EXITING) {
        rendezvous.left(rank, Verdict.of(Verdict.Kind.PASSED, null));
      }
    }

    /** A launcher ends all ranks at once, and one rank's end may spoil another's stack. */
    @Override
    public void beforeKill() {
      markStopped();
      try {
        // Each of the others is under a clock of its own.
        running.await();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
      allocation.end();
    }
  }
}
