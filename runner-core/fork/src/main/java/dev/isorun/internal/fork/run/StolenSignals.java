package dev.isorun.internal.fork.run;

import dev.isorun.internal.fork.model.LogSlice;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.fork.process.ForkFiles;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Recognises a JVM that a native library's signal handler has ended. */
final class StolenSignals {
  /**
   * @param output what its handler prints for SIGILL, SIGBUS, SIGFPE or SIGSEGV
   * @param remedy the variable that keeps it from installing the handler
   */
  private record Thief(String name, Pattern output, String remedy) {}

  private static final List<Thief> THIEVES =
      List.of(
          new Thief(
              "PSM (which libfabric loads, and which leaves *.btr files)",
              Pattern.compile(":\\d+ terminated with signal (4|7|8|11) at PC="),
              "IPATH_NO_BACKTRACE=1 and HFI_NO_BACKTRACE=1"),
          new Thief(
              "UCX (which MPI loads)",
              Pattern.compile(":\\d+: *\\d+] Caught signal (4|7|8|11) \\("),
              "UCX_ERROR_SIGNALS to nothing"));

  private static final int LAST_BYTES = 16 * 1024;

  private StolenSignals() {}

  /** The verdict, with this cause added if the fork shows its signs. */
  static Verdict explain(Verdict verdict, ForkFiles files) {
    return cause(verdict, files)
        .map(cause -> verdict.withMessage(verdict.message() + ". " + cause))
        .orElse(verdict);
  }

  private static Optional<String> cause(Verdict verdict, ForkFiles files) {
    long end = files.printed().err();
    String printed =
        new LogSlice(files.stderr(), Math.max(0, end - LAST_BYTES), end).read(LAST_BYTES);
    for (Thief thief : THIEVES) {
      if (thief.output().matcher(printed).find()) {
        return Optional.of(
            "%s took the JVM's signal handlers, and treats as fatal the signals that a JVM raises in normal work: pass --jsig, or set %s"
                .formatted(thief.name(), thief.remedy()));
      }
    }
    // The JVM's own handler would have left a crash log.
    if ("SIGSEGV".equals(verdict.signal()) && !Files.exists(files.crashLog())) {
      return Optional.of(
          "There is no crash log, so native code may have overflowed its stack, or taken the JVM's signal handlers, which --jsig prevents");
    }
    return Optional.empty();
  }
}
