package dev.isorun.internal.fork.run;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.CannotStartException;
import dev.isorun.internal.fork.base.Durations;
import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.base.SecretNames;
import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.ShellWords;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.model.LogSlice;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.fork.os.OperatingSystem;
import dev.isorun.internal.fork.os.ProcessLimit;
import dev.isorun.internal.fork.process.Exit;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.worker.protocol.Protocol;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Says why a fork ended when it should not have. */
public final class Postmortem {
  private static final Pattern SIGNAL_LINE =
      Pattern.compile("\\b(SIG[A-Z]+|EXCEPTION_[A-Z_]+) \\(0x");
  private static final Pattern TERMINATING =
      Pattern.compile("Terminating due to (java\\.lang\\.OutOfMemoryError.*)\\s*\\z");
  private static final long NEARLY_FULL = 64 * 1024;

  private Postmortem() {}

  /**
   * Stops the run where no test is to blame for a worker's end.
   *
   * @throws SetupException if the JVM could not start, or the disk is full
   */
  public static void checkWorker(Exit exit, Jvm jvm, ForkFiles files) {
    if (exit.said(Protocol.DONE) || exit.cause() == Exit.Cause.CANCELLED) {
      return;
    }
    File directory = files.directory().toFile();
    if (directory.exists() && directory.getUsableSpace() < NEARLY_FULL) {
      FileTrees.delete(files.directory());
      throw new SetupException(
          "the disk that holds %s is full: free some space, or pass --state-dir on another disk"
              .formatted(directory.getParent()));
    }
    if (!exit.said(Protocol.HELLO) && !wasEndedFromOutside(exit)) {
      List<String> command = new ArrayList<>(jvm.wrapper());
      command.add(jvm.jdk().java().toString());
      jvm.args()
          .forEach(
              arg ->
                  command.add(
                      SecretNames.inArgument(arg)
                          ? arg.replaceFirst("(?s)([=:]).*", "$1" + SecretNames.MASK)
                          : arg));
      String printed =
          LogSlice.of(files.stderr()).read(2048) + LogSlice.of(files.stdout()).read(2048);
      throw new CannotStartException(
          "the test JVM %s: %s\n  %s\n%s"
              .formatted(
                  exit.code() == null ? "hung while starting" : "could not start",
                  ProcessLimit.explain(printed).orElse("check its arguments and any wrapper"),
                  ShellWords.join(command),
                  printed)
              .strip());
    }
  }

  /**
   * Whether another process killed the JVM. Other signals come from the JVM, as when an agent
   * fails.
   */
  private static boolean wasEndedFromOutside(Exit exit) {
    String signal = exit.code() == null ? null : OperatingSystem.CURRENT.signal(exit.code());
    return signal != null && signal.matches("SIG(HUP|INT|KILL|TERM)");
  }

  /** The verdict for whatever was running when the fork ended. */
  public static Verdict of(Exit exit, ForkFiles files, Duration timeout) {
    if (exit.cause() == Exit.Cause.CANCELLED) {
      return Verdict.of(Verdict.Kind.NOT_RUN, "the run was ended while this test ran");
    }
    if (exit.said(Protocol.OUT_OF_MEMORY)) {
      String detail = exit.said(Protocol.OUT_OF_MEMORY, "message");
      return new Verdict(
          Verdict.Kind.FAILED,
          ProcessLimit.explain(detail)
              .orElse(
                  "out of memory: " + requireNonNullElse(detail, OutOfMemoryError.class.getName())),
          exit.said(Protocol.OUT_OF_MEMORY, "trace"),
          null,
          null);
    }
    if (exit.cause() == Exit.Cause.TIMEOUT) {
      return timedOut(exit, timeout);
    }
    String heap = exitOnOutOfMemory(exit, files);
    if (heap != null) {
      return new Verdict(Verdict.Kind.FAILED, "out of memory: " + heap, null, exit.code(), null);
    }
    Verdict crash = crash(exit, files);
    return exit.said(Protocol.HELLO) ? StolenSignals.explain(crash, files) : crash;
  }

  /** The error for which {@code -XX:+ExitOnOutOfMemoryError} ended the JVM, if it did. */
  private static @Nullable String exitOnOutOfMemory(Exit exit, ForkFiles files) {
    if (exit.code() == null || exit.code() != 3 || exit.said(Protocol.EXITING)) {
      return null;
    }

    Matcher said = TERMINATING.matcher(LogSlice.of(files.stdout()).read(512));
    return said.find() ? said.group(1) : null;
  }

  private static Verdict crash(Exit exit, ForkFiles files) {
    Integer code = exit.code();
    if (Files.exists(files.crashLog())) {
      return nativeCrash(files.crashLog(), code);
    }
    if (code == null || exit.said(Protocol.EXITING)) {
      String call = code == null ? "System.exit" : "System.exit(" + code + ")";
      return crashed(call + " ended the JVM", exit.said(Protocol.EXITING, "trace"), code, null);
    }
    String signal = OperatingSystem.CURRENT.signal(code);
    if (signal == null) {
      return crashed(
          "the JVM ended with exit code " + code + " (Runtime.halt, or exit in native code)",
          null,
          code,
          null);
    }
    String hint = signal.equals("SIGKILL") ? "; the kernel does that when memory runs out" : "";
    return crashed("killed by " + signal + " (exit code " + code + ")" + hint, null, code, signal);
  }

  private static Verdict timedOut(Exit exit, Duration timeout) {
    String trace = exit.said(Protocol.THREADS, "trace");
    String dump = trace == null ? null : trace + exit.said(Protocol.THREADS, "others");
    String deadlock = dump != null && dump.contains(" (deadlock)\n") ? " in a deadlock" : "";
    String message = "timed out after " + Durations.format(timeout) + deadlock;
    return new Verdict(Verdict.Kind.TIMED_OUT, message, dump, null, null);
  }

  private static Verdict nativeCrash(Path log, @Nullable Integer code) {
    List<String> lines = LogSlice.of(log).read(LogSlice.KEPT_BYTES).lines().toList();
    String signal = null;
    String what = "a fatal error";
    String where = "";
    StringBuilder frames = new StringBuilder();
    for (int i = 0; i < lines.size() - 1; i++) {
      String line = lines.get(i);
      Matcher named = SIGNAL_LINE.matcher(line);
      if (line.startsWith("#") && named.find()) {
        signal = named.group(1);
        what = signal;
      } else if (line.startsWith("#  fatal error: ") || line.contains("insufficient memory for")) {
        what = line.substring(1).strip();
      } else if (line.startsWith("# Problematic frame")) {
        where = " in " + lines.get(i + 1).replaceFirst("^# \\w +", "").replaceAll(" +", " ");
      } else if (line.startsWith("Native frames:") && frames.isEmpty()) {
        lines.stream()
            .skip(i + 1L)
            .takeWhile(frame -> !frame.isBlank())
            .forEach(frame -> frames.append('\t').append(frame).append('\n'));
      }
    }
    String message = "the JVM crashed with " + what + where;
    return crashed(message + "; see " + log, message + "\n" + frames, code, signal);
  }

  private static Verdict crashed(
      String message, @Nullable String trace, @Nullable Integer code, @Nullable String signal) {
    return new Verdict(Verdict.Kind.CRASHED, message, trace, code, signal);
  }

  /** What went wrong around the tests without changing their verdicts. */
  public static List<String> warnings(Exit exit, ForkFiles files) {
    List<String> warnings = new ArrayList<>();
    if (exit.cause() == Exit.Cause.STUCK_EXITING) {
      String dump = exit.said(Protocol.THREADS) ? "; see " + files.threadDump() : "";
      warnings.add("a shutdown hook kept the JVM from exiting, so it was killed" + dump);
    }
    exit.leftovers().forEach(name -> warnings.add("left a process running, now ended: " + name));
    exit.survivors().forEach(name -> warnings.add("a process could not be ended: " + name));
    return warnings;
  }
}
