package dev.isorun.internal.fork.os;

import dev.isorun.internal.fork.base.ExternalCommand;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** macOS. Its programs are named by their paths, where System Integrity Protection keeps them. */
final class MacOs extends Portable {
  /** Where the numbers of sys/signal.h are not Linux's. */
  private static final Map<Integer, String> SIGNALS =
      Map.of(7, "SIGEMT", 10, "SIGBUS", 12, "SIGSYS", 30, "SIGUSR1", 31, "SIGUSR2");

  private static final List<String> LOADER_VARIABLES =
      List.of("DYLD_INSERT_LIBRARIES", "DYLD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH");

  @Override
  public @Nullable String signal(int exitCode) {
    return SIGNALS.containsKey(exitCode - 128)
        ? SIGNALS.get(exitCode - 128)
        : super.signal(exitCode);
  }

  @Override
  public String preloadVariable() {
    return "DYLD_INSERT_LIBRARIES";
  }

  @Override
  public boolean canPreload(String library) {
    return !library.contains(":");
  }

  /** The system removes the loader's variables as it starts one of its own programs, such as sh. */
  @Override
  public List<String> afterWrapper(Function<String, @Nullable String> variables) {
    List<String> assignments =
        LOADER_VARIABLES.stream()
            .filter(name -> variables.apply(name) != null)
            .map(name -> name + "=" + variables.apply(name))
            .toList();
    return assignments.isEmpty()
        ? List.of()
        : Stream.concat(Stream.of("/usr/bin/env"), assignments.stream()).toList();
  }

  /** /dev/fd shows what kind of file a stream is, but not its name. */
  @Override
  public List<Path> redirectedOutput() {
    String descriptors =
        Stream.of("1", "2")
            .filter(number -> Files.isRegularFile(Path.of("/dev/fd", number)))
            .collect(Collectors.joining(","));
    if (descriptors.isEmpty()) {
      return List.of();
    }
    String pid = Long.toString(ProcessHandle.current().pid());
    return ExternalCommand.ask("/usr/sbin/lsof", "-a", "-p", pid, "-d", descriptors, "-Fn")
        .output()
        .lines()
        .filter(line -> line.startsWith("n/"))
        .map(line -> Path.of(line.substring(1)))
        .toList();
  }
}
