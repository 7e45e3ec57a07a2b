package dev.isorun.internal.fork.process;

import dev.isorun.internal.fork.base.ExternalCommand;
import dev.isorun.internal.fork.base.SetupException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Asks gdb, or on macOS its sampler, for the stacks of processes that are not workers. */
public final class NativeStacks {
  private static final int MOST_PROCESSES = 8;
  private static final Duration LIMIT = Duration.ofSeconds(30);

  private static final Path SAMPLE = Path.of("/usr/bin/sample");

  private NativeStacks() {}

  /** Empty if neither is installed, or there is no process to ask. */
  public static Optional<String> of(List<ProcessHandle> processes) {
    // A debugger on macOS would ask for a password.
    return Optional.of(SAMPLE)
        .filter(Files::isExecutable)
        .or(() -> ExternalCommand.find("gdb"))
        .filter(tool -> !processes.isEmpty())
        .map(
            tool ->
                processes.stream()
                    .sorted(Comparator.naturalOrder())
                    .limit(MOST_PROCESSES)
                    .map(
                        process ->
                            heading(process)
                                + (tool.equals(SAMPLE) ? sample(process) : stacks(tool, process)))
                    .collect(Collectors.joining()));
  }

  private static String heading(ProcessHandle process) {
    return "%s (pid %d)\n".formatted(process.info().command().orElse("a process"), process.pid());
  }

  private static String sample(ProcessHandle process) {
    try {
      String report =
          ExternalCommand.ask(SAMPLE.toString(), "" + process.pid(), "1", "-file", "/dev/stdout")
              .output();
      return report.replaceFirst("(?s).*Call graph:\\R(.*?\\R)\\R.*", "$1");
    } catch (SetupException e) {
      return "sample shows no stack: " + e.getMessage() + "\n";
    }
  }

  private static String stacks(Path gdb, ProcessHandle process) {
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
      return frames.isEmpty() ? "gdb shows no stack: " + said.strip() + "\n" : frames;
    } catch (SetupException e) {
      return "gdb shows no stack: " + e.getMessage() + "\n";
    }
  }
}
