package dev.isorun.internal.fork.base;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.zeroturnaround.exec.ProcessExecutor;
import org.zeroturnaround.exec.listener.ProcessListener;

/** Runs a helper program, such as Maven or {@code java -version}, to its end. */
public final class ExternalCommand {
  private static final int KEPT_CHARS = 64 * 1024;

  /** How a program ended, and at least the last 64 KiB of its stdout and stderr together. */
  public record Result(int exitCode, String output) {}

  private ExternalCommand() {}

  /** Runs a program that only has to say something, here and for at most a minute. */
  public static Result ask(String... command) {
    return run(List.of(command), Path.of("").toAbsolutePath(), Map.of(), Duration.ofMinutes(1));
  }

  public static Result run(
      List<String> command, Path directory, Map<String, @Nullable String> env, Duration limit) {
    return run(command, directory, env, limit, line -> {});
  }

  /**
   * Runs with an empty stdin. The program and its descendants are ended at the limit, or when this
   * thread is interrupted.
   *
   * @param env added to the inherited environment; a null value removes a variable
   * @param lines gets each line of output as it comes, on another thread
   * @throws SetupException if the program cannot start or does not finish
   */
  public static Result run(
      List<String> command,
      Path directory,
      Map<String, @Nullable String> env,
      Duration limit,
      Consumer<String> lines) {
    StringBuffer tail = new StringBuffer();
    Process[] started = new Process[1];
    try {
      int exitCode =
          new ProcessExecutor(WindowsCommands.exact(command))
              .directory(directory.toFile())
              .environment(env)
              .redirectInput(InputStream.nullInputStream())
              .redirectOutput(
                  (String line) -> {
                    tail.append(line).append('\n');
                    // Not for each line, which would move all the rest each time.
                    if (tail.length() > 2 * KEPT_CHARS) {
                      tail.delete(0, tail.length() - KEPT_CHARS);
                    }
                    lines.accept(line);
                  })
              .addListener(
                  new ProcessListener() {
                    @Override
                    public void afterStart(Process process, ProcessExecutor executor) {
                      started[0] = process;
                    }
                  })
              .stopper(ExternalCommand::end)
              .timeout(limit.toMillis(), TimeUnit.MILLISECONDS)
              // A daemon that the program started may hold its output open for ever.
              .closeTimeout(2, TimeUnit.SECONDS)
              .execute()
              .getExitValue();
      return new Result(exitCode, tail.toString());
    } catch (IOException e) {
      throw new SetupException("cannot run " + command.get(0) + ": " + rootMessage(e), e);
    } catch (TimeoutException e) {
      throw new SetupException(
          command.get(0) + " did not finish in " + Durations.format(limit) + ":\n" + tail, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SetupException(command.get(0) + " was interrupted", e);
    } finally {
      if (started[0] != null && started[0].isAlive()) {
        end(started[0]);
      }
    }
  }

  /** The executable file that a shell would run for this name. */
  public static Optional<Path> find(String name) {
    return find(name, System.getenv("PATH"));
  }

  public static Optional<Path> find(String name, @Nullable String searchPath) {
    return Arrays.stream(requireNonNullElse(searchPath, "").split(File.pathSeparator))
        .flatMap(
            directory ->
                WindowsCommands.fileNames(name)
                    .map(file -> new File(directory.isEmpty() ? "." : directory, file)))
        .filter(file -> file.isFile() && file.canExecute())
        .map(file -> file.toPath().toAbsolutePath())
        .findFirst();
  }

  /** Kills a process and its descendants. */
  public static void end(Process process) {
    List<ProcessHandle> descendants = process.descendants().toList();
    process.destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
  }

  private static String rootMessage(Throwable e) {
    return e.getCause() == null ? String.valueOf(e.getMessage()) : rootMessage(e.getCause());
  }
}
