package dev.isorun.internal.fork.run;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.model.LogSlice;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.fork.model.TestOutcome;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.fork.os.OperatingSystem;
import dev.isorun.internal.fork.process.Exit;
import dev.isorun.internal.fork.process.Fork;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.ForkHost;
import dev.isorun.internal.fork.process.WorkerRequest;
import dev.isorun.internal.fork.process.WorkerStarter;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A standalone program as a test: exit code 0 passes, and 77 skips. */
public record ProgramFork(Jvm jvm, TestInfo program, Duration timeout) {
  private static final int SKIP = 77;

  /** Runs a main class through the worker, which gives it a thread dump on a timeout. */
  public TestFork.Report runMain(
      String mainClass,
      List<String> args,
      ForkHost host,
      WorkerStarter starter,
      ForkFiles files,
      TestFork.Listener listener)
      throws IOException {
    Message job = new Message(Protocol.MAIN).with("class", mainClass).withAll("arg", args);
    Exit exit = await(starter.start(WorkerRequest.of(jvm, job), host, files), listener);
    if (starter.hasFallback()) {
      // On the last try, a JVM that does not come up is the program's own result.
      Postmortem.checkWorker(exit, jvm, files);
    }
    return report(exit, files, listener);
  }

  /** Runs an executable, with the JVM's wrapper and environment. */
  public TestFork.Report runCommand(
      List<String> words, ForkHost host, ForkFiles files, TestFork.Listener listener)
      throws IOException {
    List<String> command = Stream.concat(jvm.wrapper().stream(), words.stream()).toList();
    return report(await(host.start(command, jvm.environment(), files), listener), files, listener);
  }

  /** Waits for a process that is this one test from its start to its end. */
  public Exit await(Fork fork, TestFork.Listener listener) throws IOException {
    listener.running(fork.pid());
    listener.started(program);
    return fork.await(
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
  }

  private TestFork.Report report(Exit exit, ForkFiles files, TestFork.Listener listener) {

    Verdict verdict = verdict(exit, files, timeout);
    List<String> warnings = new ArrayList<>(Postmortem.warnings(exit, files));
    if (!verdict.isFailure()) {
      warnings.addAll(SanitizerReports.in(LogSlice.of(files.stderr())));
    }
    listener.finished(
        new TestOutcome(
            program,
            verdict,
            exit.durationMs(),
            warnings,
            LogSlice.of(files.stdout()),
            LogSlice.of(files.stderr())));
    return new TestFork.Report(exit, List.of(), exit.durationMs());
  }

  private static Verdict verdict(Exit exit, ForkFiles files, Duration timeout) {
    Integer code = exit.code();
    if (code == null
        || OperatingSystem.CURRENT.signal(code) != null
        || Files.exists(files.crashLog())) {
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
