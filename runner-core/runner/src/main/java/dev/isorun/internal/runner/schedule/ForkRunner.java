package dev.isorun.internal.runner.schedule;

import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.jvm.Startup;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.process.Fork;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.ForkHost;
import dev.isorun.internal.fork.ranks.Placement;
import dev.isorun.internal.fork.run.OrderedFork;
import dev.isorun.internal.fork.run.ProgramFork;
import dev.isorun.internal.fork.run.TestFork;
import dev.isorun.internal.runner.config.Program;
import dev.isorun.internal.runner.faststart.FastStart;
import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.runner.plan.Variant;
import dev.isorun.internal.runner.session.Session;
import dev.isorun.internal.runner.support.IoErrors;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Starts one planned fork, of tests or of a program, and waits for it. */
public final class ForkRunner {
  private ForkRunner() {}

  /** How a fork went, the JVM it had, and the files that were kept of it. */
  public record Ended(TestFork.Report report, Jvm jvm, List<Path> files) {}

  /**
   * Runs it on the calling thread.
   *
   * @param maxFailures after so many, it leaves the rest of its tests
   */
  public static Ended run(
      Session session, PlannedFork fork, int slot, int maxFailures, TestFork.Listener listener) {
    return run(
        session,
        fork,
        slot,
        session.pool().firstGpus(fork.variant().settings().needs()),
        false,
        maxFailures,
        listener);
  }

  /**
   * As above, beside other forks.
   *
   * @param gpus those that it holds
   * @param brief as for {@link FastStart#run}
   */
  static Ended run(
      Session session,
      PlannedFork fork,
      int slot,
      List<String> gpus,
      boolean brief,
      int maxFailures,
      TestFork.Listener listener) {
    Jvm jvm = fork.variant().jvm(slot);
    // Surefire makes it too, and it may be named for the slot.
    jvm.environment().directory().toFile().mkdirs();
    FastStart.Attempt<Ended> attempt =
        startup -> {
          ForkFiles files = session.files("fork");
          listener.starting(files);
          Placement.Member member =
              (rank, host, own, heard) -> {
                // Only one JVM can write the list of classes that fast start learns from.
                Startup ofRank =
                    rank == 0 || startup.flags().isEmpty() ? startup : session.startups().of(jvm);
                Program program = fork.program();
                Duration timeout = fork.variant().timeout();
                return program == null
                    ? new TestFork(jvm, fork.batches(), timeout, maxFailures)
                        .run(host, ofRank, own, heard)
                    : ProgramFork.await(
                        start(host, program, jvm, ofRank, slot, own),
                        fork.targets().get(0).test(),
                        own,
                        timeout,
                        heard);
              };
          TestFork.Report report =
              new Placement(session.pool(), fork.variant().settings().needs(), gpus, fork.targets())
                  .run(session.host(), files, listener, member);
          return new Ended(report, jvm, files.tidy());
        };
    Set<String> classes =
        fork.targets().stream().map(Target::scanClass).collect(Collectors.toSet());
    try {
      return fork.isJvm()
          ? session.startups().run(jvm, classes, brief, attempt)
          : attempt.run(Startup.plain(List.of(), jvm));
    } catch (IOException e) {
      throw IoErrors.cannot("run a fork in " + session.directory(), e);
    }
  }

  /** Runs tests in an exact order, on the calling thread. */
  public static TestFork.Report run(Session session, OrderedFork fork, TestFork.Listener listener) {
    fork.jvm().environment().directory().toFile().mkdirs();
    FastStart.Attempt<TestFork.Report> attempt =
        startup -> {
          ForkFiles files = session.files("fork");
          TestFork.Report report = fork.run(session.host(), startup, files, listener);
          files.tidy();
          return report;
        };
    Set<String> classes = fork.order().stream().map(Target::scanClass).collect(Collectors.toSet());
    try {
      return session.startups().run(fork.jvm(), classes, false, attempt);
    } catch (IOException e) {
      throw IoErrors.cannot("run a fork in " + session.directory(), e);
    }
  }

  private static Fork start(
      ForkHost host, Program program, Jvm jvm, Startup startup, int slot, ForkFiles files)
      throws IOException {
    List<String> words = Variant.fill(program.command(), slot);
    String mainClass = program.mainClass();
    if (mainClass != null) {
      return ProgramFork.startMain(host, jvm, startup, files, mainClass, words);
    }
    List<String> command = Stream.concat(jvm.wrapper().stream(), words.stream()).toList();
    return host.start(command, jvm.environment(), files);
  }
}
