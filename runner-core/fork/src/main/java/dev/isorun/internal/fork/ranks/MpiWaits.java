package dev.isorun.internal.fork.ranks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.isorun.internal.fork.process.NativeStacks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/**
 * Asks gdb whether ranks are stuck in MPI. Nothing else tells a rank that waits from one that
 * works: both keep a core busy, and print nothing.
 */
final class MpiWaits {
  private static final Duration ATTACH_LIMIT = Duration.ofSeconds(30);
  private static final String ATTACHED = "isorun: attached";

  /** A tail call leaves only the library's own function on the stack. */
  private static final Pattern CALL =
      Pattern.compile("(?m)^\t#\\d+ +((?:P?MPI|MPI[DR]I?|ompi|mca)_\\w+) \\(");

  /** Files and the start of processes can take long without another rank's doing. */
  private static final Pattern OWN_WORK = Pattern.compile("(?i).*(_file_|_io_|ompio|spawn).*");

  /** A process whose first thread is inside this function of MPI. */
  record Call(long pid, String function) {
    String name() {
      return function.replaceFirst("^P", "");
    }

    /** Whether the rank has done its part, and waits only for the others to end. */
    boolean isFinalize() {
      return function.toLowerCase(Locale.ROOT).contains("finalize");
    }

    /** Whether it may be busy with another rank's data. */
    boolean movesData() {
      return !isFinalize() && !function.toLowerCase(Locale.ROOT).contains("barrier");
    }
  }

  private MpiWaits() {}

  /** The call that one of a rank's processes is in now. Empty also if gdb cannot tell. */
  static Optional<Call> callOf(List<ProcessHandle> processes) {
    for (ProcessHandle process : processes) {
      String firstThread = NativeStacks.of(List.of(process)).orElse("").split("\nThread 2 ", 2)[0];
      Optional<String> outermost =
          CALL.matcher(firstThread).results().map(call -> call.group(1)).reduce((in, out) -> out);
      if (outermost.isPresent() && !OWN_WORK.matcher(outermost.get()).matches()) {
        return Optional.of(new Call(process.pid(), outermost.get()));
      }
    }
    return Optional.empty();
  }

  /** Whether none of the calls returns for so long. The processes go on running meanwhile. */
  static boolean noneReturns(List<Call> calls, Duration time, Path scratch)
      throws IOException, InterruptedException {
    List<Process> debuggers = new ArrayList<>();
    try {
      for (Call call : calls) {
        debuggers.add(awaitReturn(call, scratch));
      }
      long deadline = System.nanoTime() + ATTACH_LIMIT.toNanos();
      int attached = 0;
      while (debuggers.stream().allMatch(Process::isAlive)) {
        if (attached < calls.size() && hasAttached(calls.get(attached), scratch)) {
          attached++;
          deadline = attached == calls.size() ? System.nanoTime() + time.toNanos() : deadline;
        } else if (System.nanoTime() - deadline > 0) {
          return attached == calls.size();
        } else {
          Thread.sleep(50);
        }
      }
      return false;
    } finally {
      // Not by force, or gdb would leave its breakpoint in the process.
      debuggers.forEach(Process::destroy);
      for (Process debugger : debuggers) {
        if (!debugger.waitFor(ATTACH_LIMIT.toSeconds(), TimeUnit.SECONDS)) {
          debugger.destroyForcibly();
        }
      }
    }
  }

  /** A gdb that ends as soon as the call has returned, or if anything goes wrong. */
  private static Process awaitReturn(Call call, Path scratch) throws IOException {
    Path script =
        Files.write(
            scratch.resolve(call.pid() + ".gdb"),
            List.of(
                "set auto-load off",
                "handle all nostop noprint pass",
                "attach " + call.pid(),
                "frame function " + call.function(),
                "echo " + ATTACHED + "\\n",
                "finish"));
    ProcessBuilder builder =
        new ProcessBuilder("gdb", "-nx", "-batch", "-x", script.toString())
            .redirectErrorStream(true)
            .redirectOutput(log(call, scratch).toFile());
    builder.environment().put("DEBUGINFOD_URLS", "");
    return builder.start();
  }

  private static boolean hasAttached(Call call, Path scratch) throws IOException {
    return new String(Files.readAllBytes(log(call, scratch)), ISO_8859_1).contains(ATTACHED);
  }

  private static Path log(Call call, Path scratch) {
    return scratch.resolve(call.pid() + ".log");
  }
}
