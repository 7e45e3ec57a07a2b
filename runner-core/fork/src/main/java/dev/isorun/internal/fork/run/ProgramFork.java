package dev.isorun.internal.fork.run;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.jvm.Startup;
import dev.isorun.internal.fork.model.LogSlice;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.fork.model.TestOutcome;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.fork.process.Exit;
import dev.isorun.internal.fork.process.Fork;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.ForkHost;
import dev.isorun.internal.fork.process.LogOffsets;
import dev.isorun.internal.worker.Message;
import dev.isorun.internal.worker.Protocol;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;

/** A standalone program as a test: exit code 0 passes, and 77 skips. */
public final class ProgramFork {
  private static final int SKIP = 77;

  private ProgramFork() {}

  /** Runs a main class through the worker, which gives it a thread dump on a timeout. */
  public static Fork startMain(
      ForkHost host, Jvm jvm, Startup startup, ForkFiles files, String mainClass, List<String> args)
      throws IOException {
    Message job = new Message(Protocol.MAIN).with("class", mainClass).withAll("arg", args);
    return host.startWorker(jvm, startup, files, List.of(job), Integer.MAX_VALUE);
  }

  /** Waits for a started program, and reports its one outcome. */
  public static TestFork.Report await(
      Fork fork, TestInfo program, ForkFiles files, Duration timeout, TestFork.Listener listener)
      throws IOException {
    listener.running(fork.pid());
    listener.started(program);
    Exit exit =
        fork.await(
            timeout,
            timeout,
            new Fork.Observer() {
              @Override
              public void on(Message event) {
                // A program tells how it went by its exit code alone.
              }

              @Override
              public void waiting(Duration sinceProgress) {
                listener.waiting(program, sinceProgress);
              }
            });
    LogOffsets end = files.printed();
    listener.finished(
        new TestOutcome(
            program,
            verdict(exit, files, timeout),
            exit.durationMs(),
            Postmortem.warnings(exit, files),
            new LogSlice(files.stdout(), 0, end.out()),
            new LogSlice(files.stderr(), 0, end.err())));
    return new TestFork.Report(exit, List.of(), exit.durationMs());
  }

  private static Verdict verdict(Exit exit, ForkFiles files, Duration timeout) {
    Integer code = exit.code();
    if (code == null || Postmortem.signal(code) != null || Files.exists(files.crashLog())) {
      return Postmortem.of(exit, files, timeout);
    }
    if (code == 0) {
      return new Verdict(Verdict.Kind.PASSED, null, null, code, null);
    }
    Verdict.Kind kind = code == SKIP ? Verdict.Kind.SKIPPED : Verdict.Kind.FAILED;
    String message = requireNonNullElse(exit.said(Protocol.THROWN, "message"), "exit code " + code);
    Verdict verdict = new Verdict(kind, message, exit.said(Protocol.THROWN, "trace"), code, null);
    return exit.said(Protocol.HELLO) ? StolenSignals.explain(verdict, files) : verdict;
  }
}
