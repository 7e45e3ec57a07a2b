package dev.isorun.internal.fork.process;

import dev.isorun.internal.fork.base.ExternalCommand;
import dev.isorun.internal.fork.base.SetupException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Asks gdb for the stacks of processes that are not workers. */
public final class NativeStacks {
  private static final int MOST_PROCESSES = 8;
  private static final Duration LIMIT = Duration.ofSeconds(30);

  private NativeStacks() {}

  /** Empty if gdb is not installed, or there is no process to ask. */
  public static Optional<String> of(List<ProcessHandle> processes) {
    return ExternalCommand.find("gdb")
        .filter(gdb -> !processes.isEmpty())
        .map(
            gdb ->
                processes.stream()
                    .sorted(Comparator.naturalOrder())
                    .limit(MOST_PROCESSES)
                    .map(process -> stacks(gdb, process))
                    .collect(Collectors.joining()));
  }

  private static String stacks(Path gdb, ProcessHandle process) {
    String heading =
        "%s (pid %d)\n".formatted(process.info().command().orElse("a process"), process.pid());
    List<String> command =
        List.of(
            gdb.toString(),
            "-nx",
            "-batch",
            "-iex=set auto-load off",
            "-iex=set print address off",
            "-iex=set print frame-arguments none",
            "-ex=thread apply all -ascending backtrace 64",
            "--pid=" + process.pid());
    try {
      String said =
          ExternalCommand.run(
                  command, Path.of("").toAbsolutePath(), Map.of("DEBUGINFOD_URLS", ""), LIMIT)
              .output();
      String frames =
          said.lines()
              .filter(line -> line.matches("(Thread |#)\\d+ .*"))
              .map(line -> (line.startsWith("#") ? "\t" : "") + line + "\n")
              .collect(Collectors.joining());
      return heading + (frames.isEmpty() ? "gdb shows no stack: " + said.strip() + "\n" : frames);
    } catch (SetupException e) {
      return heading + "gdb shows no stack: " + e.getMessage() + "\n";
    }
  }
}
