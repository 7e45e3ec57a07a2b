package dev.isorun.internal.runner.schedule;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.clone.NextStep;
import dev.isorun.internal.fork.clone.Start;
import dev.isorun.internal.fork.ctest.AmendingListener;
import dev.isorun.internal.fork.ctest.CTestFork;
import dev.isorun.internal.fork.ctest.CTestRules;
import dev.isorun.internal.fork.gtest.GoogleTestFork;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.jvm.SlotPlaceholder;
import dev.isorun.internal.fork.jvm.Startup;
import dev.isorun.internal.fork.launch.Gpus;
import dev.isorun.internal.fork.model.LogSlice;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.fork.process.Exit;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.ForkHost;
import dev.isorun.internal.fork.process.FreshJvm;
import dev.isorun.internal.fork.process.LogOffsets;
import dev.isorun.internal.fork.process.SpareJvm;
import dev.isorun.internal.fork.process.WorkerStarter;
import dev.isorun.internal.fork.ranks.Placement;
import dev.isorun.internal.fork.run.CountedAttempt;
import dev.isorun.internal.fork.run.DiscardedFailures;
import dev.isorun.internal.fork.run.LinkedLibraries;
import dev.isorun.internal.fork.run.OrderedFork;
import dev.isorun.internal.fork.run.ProgramFork;
import dev.isorun.internal.fork.run.TestFork;
import dev.isorun.internal.fork.touch.Recording;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Settings;
import dev.isorun.internal.runner.overlap.Overlaps;
import dev.isorun.internal.runner.overlap.Party;
import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.runner.plan.Variant;
import dev.isorun.internal.runner.plan.Workload;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.session.Session;
import dev.isorun.internal.runner.session.WorkerStarters;
import dev.isorun.internal.runner.support.IoErrors;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * Places one admitted fork, starts it and waits for it. Every command's forks come through here.
 */
final class ForkRunner {
  /** How a fork went, the JVM it had, and the files that were kept of it. */
  record Ended(TestFork.Report report, Jvm jvm, List<Path> files) {}

  private final Session session;
  private final Admission.Grant grant;
  private final int maxFailures;
  private final int slot;
  private final Jvm jvm;
  private PlannedFork fork;
  private boolean guarded;
  private @Nullable Spares spares;

  /** After {@code maxFailures} failures, the fork leaves the rest of its tests. */
  ForkRunner(Session session, PlannedFork fork, Admission.Grant grant, int maxFailures) {
    this.session = session;
    this.fork = fork;
    this.grant = grant;
    this.maxFailures = maxFailures;
    this.slot = session.slots().of(grant.slot());
    this.jvm = withVariablesOfCTest(fork, grant).jvm(slot);
    // The DependencyGate lets nothing run beside a stage.
    this.guarded = !(fork.workload() instanceof Workload.CTestCommand command && command.isStage());
  }

  private static Variant withVariablesOfCTest(PlannedFork fork, Admission.Grant grant) {
    Variant variant = fork.variant();
    CTestRules rules = fork.workload().rules();
    if (rules == null) {
      return variant;
    }
    Settings own = Settings.ofEnv(rules.resources().variablesAtStart(Gpus.numbers(grant.gpus())));
    return variant.with(own.then(variant.settings()));
  }

  /** The running fork has taken on more tests, which any further attempt has to run too. */
  void widen(PlannedFork whole) {
    fork = whole;
  }

  /** Lets it use a JVM that was started early, and start one for the next fork. Returns this. */
  ForkRunner using(Spares early) {
    spares = early;
    return this;
  }

  /** Lets it overlap with any other fork. Returns this. */
  ForkRunner unguarded() {
    guarded = false;
    return this;
  }

  /**
   * Runs it on the calling thread, again if an attempt is discarded. For {@code brief}, see {@link
   * WorkerStarters#run}.
   */
  Ended run(TestFork.Listener listener, boolean brief) {
    NextStep.Launch launch = (NextStep.Launch) grant.step();
    WorkerStarter cloning = launch.cloning();
    DiscardedFailures failures = new DiscardedFailures();
    for (int discarded = 0; ; discarded++) {
      try (Overlaps.Attempt attempt = session.overlaps().begin(partyOf(fork), discarded, guarded)) {
        if (attempt == null) {
          return notRun();
        }
        Recording recording = attempt.recording;
        if (recording == null) {
          return start(null, null, listener, brief);
        }
        CountedAttempt counted =
            new CountedAttempt(listener, recording, attempt::hasLastingChange, failures);
        Ended ended = start(cloning, recording, counted, brief);
        if (attempt.counts()) {
          return new Ended(counted.of(ended.report()), jvm, ended.files());
        }
        failures.attemptEnded(attempt.leftover());
        Exit exit = ended.report().exit();
        if (!exit.survivors().isEmpty()) {
          // This slot is lost, so another has to take the tests.
          return new Ended(new TestFork.Report(exit, fork.targets(), 0), jvm, ended.files());
        }
        ended.files().forEach(FileTrees::delete);
        ended.files().forEach(file -> file.toFile().getParentFile().delete());
        cloning = recording.isLate() || cloning == null ? null : launch.again();
      } catch (IOException e) {
        throw IoErrors.cannot("run a fork in " + session.directory(), e);
      }
      if (session.host().isStopping()) {
        return notRun();
      }
    }
  }

  static Party partyOf(PlannedFork fork) {
    TestModule module = fork.variant().module();
    Target first = fork.targets().get(0);
    String name = requireNonNullElse(module.name(), "");
    int others = fork.targets().size() - 1;
    return new Party(
        fork.variant().scope().id(first.asked().id())
            + (others == 0 ? "" : " and " + others + " more"),
        name + " " + first.scanClass(),
        requireNonNullElse(module.forkCount(), 1) > 1 ? name : null);
  }

  private Ended notRun() {
    return new Ended(
        TestFork.Report.unstarted(Exit.Cause.CANCELLED, fork.targets()), jvm, List.of());
  }

  private Ended start(
      @Nullable WorkerStarter cloning,
      @Nullable Recording recording,
      TestFork.Listener listener,
      boolean brief)
      throws IOException {
    if (!fork.isJvm()) {
      return place(new FreshJvm(Startup.plain(List.of(), jvm)), recording, listener);
    }
    if (cloning != null) {
      return place(cloning, recording, listener);
    }
    WorkerStarters.Task task =
        fork.isProgram() ? WorkerStarters.Task.PROGRAM : WorkerStarters.Task.TESTS;
    Spares early = recording == null && mayStartEarly() ? spares : null;
    return session
        .starters()
        .run(
            jvm,
            task,
            brief,
            starter ->
                early == null
                    ? place(starter, recording, listener)
                    : placeEarly(early, new Spares.Key(jvm, brief), starter, listener));
  }

  private boolean mayStartEarly() {
    Settings settings = fork.variant().settings();
    return fork.workload() instanceof Workload.Tests
        && session.pool().isPlain(settings.needs())
        && settings.get(Option.START, Start.AUTO) == Start.AUTO;
  }

  private Ended placeEarly(
      Spares early, Spares.Key key, WorkerStarter fresh, TestFork.Listener listener)
      throws IOException {
    SpareJvm spare = early.take(slot, key);
    early.prepare(slot, key, fresh);
    return spare == null ? place(fresh, null, listener) : placeIn(spare.files(), spare, listener);
  }

  private Ended place(
      WorkerStarter starter, @Nullable Recording recording, TestFork.Listener listener)
      throws IOException {
    return placeIn(session.files("fork").recordedIn(recording), starter, listener);
  }

  private Ended placeIn(ForkFiles files, WorkerStarter starter, TestFork.Listener listener)
      throws IOException {
    boolean loneGoogleTest = fork.workload() instanceof Workload.GoogleTest && !fork.hasRanks();
    CTestRules rules = fork.workload().rules();
    // CTest tells a test the ids of its GPUs, which would mean others if the rest were hidden.
    List<String> shown = rules != null && rules.resources().gpus() > 0 ? List.of() : grant.gpus();
    listener.starting(files);
    TestFork.Report report =
        new Placement(session.pool(), fork.variant().settings().needs(), shown, fork.targets())
            .run(
                session.host(),
                files,
                rules != null && fork.workload() instanceof Workload.GoogleTest
                    ? new AmendingListener(listener, rules)
                    : listener,
                (rank, host, own, heard) -> runProcess(rank, host, starter, own, heard));
    // GoogleTest always prints, so every case would otherwise leave a directory behind.
    if (loneGoogleTest && listener.storesOutput() && isUneventful(report.exit(), files.printed())) {
      FileTrees.delete(files.directory());
      return new Ended(report, jvm, List.of());
    }
    return new Ended(report, jvm, files.tidy());
  }

  /** Runs the fork's only process, or one of its ranks. */
  private TestFork.Report runProcess(
      int rank, ForkHost host, WorkerStarter starter, ForkFiles files, TestFork.Listener listener)
      throws IOException {
    Duration timeout = fork.variant().timeout();
    if (fork.workload() instanceof Workload.InOrder ordered) {
      return new OrderedFork(jvm, fork.targets(), timeout, ordered.job())
          .run(host, starter, files, listener);
    }
    if (fork.workload() instanceof Workload.CTestCommand command) {
      return runCommand(command, host, files, listener);
    }
    if (fork.workload() instanceof Workload.GoogleTest cases) {
      CTestRules rules = cases.rules();
      Verdict obstacle = rules == null ? null : rules.obstacle(jvm.environment().directory());
      if (obstacle != null) {
        return TestFork.Report.unstarted(fork.targets(), obstacle, files, listener);
      }
      List<String> words = SlotPlaceholder.fill(cases.binary().command(), slot);
      inspectLibraries(words.get(0), files);
      ForkFiles own = rules == null ? files : files.withOutput(rules.roleOfOutput());
      return new GoogleTestFork(jvm, fork.targets(), timeout, own, listener)
          .run(
              cases.binary(),
              words,
              fork.hasRanks() ? OptionalInt.of(rank) : OptionalInt.empty(),
              host);
    }
    if (fork.workload() instanceof Workload.Standalone standalone) {
      ProgramFork process = new ProgramFork(jvm, fork.targets().get(0).test(), timeout);
      List<String> words = SlotPlaceholder.fill(standalone.program().command(), slot);
      String mainClass = standalone.program().mainClass();
      if (mainClass == null) {
        inspectLibraries(words.get(0), files);
      }
      return mainClass == null
          ? process.runCommand(words, host, files, listener)
          : process.runMain(mainClass, words, host, starter, files, listener);
    }
    return new TestFork(
            jvm, fork.targets(), timeout, maxFailures, fork.variant().module().policy().exitLimit())
        .run(host, starter, files, listener);
  }

  private TestFork.Report runCommand(
      Workload.CTestCommand command, ForkHost host, ForkFiles files, TestFork.Listener listener)
      throws IOException {
    if (command.skip() != null) {
      Verdict skipped = Verdict.of(Verdict.Kind.SKIPPED, command.skip());
      return TestFork.Report.unstarted(fork.targets(), skipped, files, listener);
    }
    return new CTestFork(
            jvm,
            fork.targets().get(0),
            command.rules(),
            fork.variant().timeout(),
            command.isStage(),
            command.ifPassed())
        .run(command.command(), host, files, listener);
  }

  private static boolean isUneventful(Exit exit, LogOffsets printed) {
    return Objects.equals(exit.code(), 0) && printed.out() + printed.err() <= LogSlice.KEPT_BYTES;
  }

  private void inspectLibraries(String executable, ForkFiles files) throws IOException {
    LinkedLibraries libraries = LinkedLibraries.of(executable, jvm);
    if (fork.hasRanks()) {
      libraries.checkMpi(session.pool().launcherFor(fork.variant().settings().needs()).mpi());
    }
    libraries.noteCollectives(files);
  }
}
