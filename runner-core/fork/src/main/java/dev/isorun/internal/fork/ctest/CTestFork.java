package dev.isorun.internal.fork.ctest;

import dev.isorun.internal.fork.base.CannotStartException;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.model.LogSlice;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.TestOutcome;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.fork.os.OperatingSystem;
import dev.isorun.internal.fork.process.Exit;
import dev.isorun.internal.fork.process.Fork;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.ForkHost;
import dev.isorun.internal.fork.run.Postmortem;
import dev.isorun.internal.fork.run.ProgramFork;
import dev.isorun.internal.fork.run.SanitizerReports;
import dev.isorun.internal.fork.run.TestFork;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The command of one of CTest's tests, run whole and judged by its properties.
 *
 * @param settings only its wrapper and environment are used
 * @param leavesServices whether later tests may need the processes that it leaves running
 * @param ifPassed why a pass counts as a skip; null if it does not
 */
public record CTestFork(
    Jvm settings,
    Target target,
    CTestRules rules,
    Duration timeout,
    boolean leavesServices,
    @Nullable String ifPassed) {
  private static final Path SHELL = Path.of("/bin/sh");

  /**
   * Gives the test one stream for both outputs, in which CTest's expressions look. That leaves
   * stderr to the shell, which reports there if a signal killed the test. Java cannot tell that
   * from an exit code above 128, and {@code WILL_FAIL} accepts only the latter.
   */
  private static final String WATCH = "(exec \"$@\" 2>&1); exit $?";

  /** The shell's name for itself, with which it says that it cannot start the command. */
  private static final String STARTER = "isorun-start";

  /** A shell does not report these. */
  private static final String QUIET_SIGNALS = "SIG(INT|PIPE|TERM)";

  /** {@code command} is empty if CTest does not find its executable. */
  public TestFork.Report run(
      List<String> command, ForkHost host, ForkFiles files, TestFork.Listener listener)
      throws IOException {
    Verdict obstacle = obstacle(command);
    if (obstacle != null) {
      return TestFork.Report.unstarted(List.of(target), obstacle, files, listener);
    }
    List<String> words = new ArrayList<>(settings.wrapper());
    words.addAll(command);
    boolean watched = rules.isElaborate() && Files.isExecutable(SHELL);
    long ownNotes = files.printed().err();
    Fork fork =
        host.start(
            watched ? underShell(words) : words,
            settings.environment(),
            files.withOutput(rules.roleOfOutput()));
    Exit exit =
        new ProgramFork(settings, target.test(), timeout)
            .await(leavesServices ? fork.sparingDescendants() : fork, listener);
    LogSlice out = LogSlice.of(files.stdout());
    LogSlice err = LogSlice.of(files.stderr());
    Verdict verdict = judge(exit, files, watched, err.to() > ownNotes);
    if (ifPassed != null && verdict.kind() == Verdict.Kind.PASSED) {
      verdict = Verdict.of(Verdict.Kind.SKIPPED, ifPassed);
    }
    List<String> warnings = new ArrayList<>(Postmortem.warnings(exit, files));
    if (!verdict.isFailure()) {
      warnings.addAll(SanitizerReports.in(watched ? out : err));
    }
    listener.finished(
        new TestOutcome(target.test(), verdict, exit.durationMs(), warnings, out, err));
    return new TestFork.Report(exit, List.of(), exit.durationMs());
  }

  /**
   * @param shellSpoke whether the watching shell has printed anything
   */
  private Verdict judge(Exit exit, ForkFiles files, boolean watched, boolean shellSpoke) {
    Integer code = exit.code();
    String signal = code == null ? null : OperatingSystem.CURRENT.signal(code);
    if (code == null
        || (signal != null && (!watched || shellSpoke || signal.matches(QUIET_SIGNALS)))) {
      return Postmortem.of(exit, files, timeout);
    }
    if (watched && shellSpoke && code > 128) {
      return Verdict.of(Verdict.Kind.CRASHED, "killed by signal " + (code - 128));
    }
    LogSlice out = LogSlice.of(files.stdout());
    if ((code == 126 || code == 127) && out.read(1024).startsWith(STARTER + ": ")) {
      return Verdict.of(
          Verdict.Kind.FAILED,
          "it cannot be started: check its interpreter, and the line ends of a script");
    }
    return rules.judge(code, watched ? List.of(out) : List.of(out, LogSlice.of(files.stderr())));
  }

  private @Nullable Verdict obstacle(List<String> command) {
    if (command.isEmpty()) {
      return Verdict.of(
          Verdict.Kind.FAILED,
          "CTest does not find its executable: build it, or correct its add_test");
    }
    try {
      ForkHost.executable(command.get(0), settings.environment());
      return rules.obstacle(settings.environment().directory());
    } catch (CannotStartException e) {
      return Verdict.of(Verdict.Kind.FAILED, e.getMessage());
    }
  }

  private List<String> underShell(List<String> command) {
    List<String> words = new ArrayList<>(List.of(SHELL.toString(), "-c", WATCH, STARTER));
    // Some shells drop the variables whose names they cannot use themselves.
    settings
        .environment()
        .variables()
        .forEach(
            (name, value) -> {
              if (value != null && !name.matches("[A-Za-z_]\\w*")) {
                words.addAll(List.of("/usr/bin/env", name + "=" + value));
              }
            });
    words.addAll(command);
    return words;
  }
}
