package dev.isorun.internal.fork.os;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A script that ends a run's forks and removes its temporary files if this JVM is killed, which it
 * sees as the end of input on a pipe.
 */
final class Reaper {
  private static final String SCRIPT =
      """
      read -r _ && exit 0
      pids=$(marked "$1")
      for p in $pids; do kill -TERM "-$p" "$p"; done
      sleep 2
      for p in $pids $(marked "$1"); do kill -KILL "-$p" "$p"; done
      rm -rf "$2"
      """;

  private final Process process;

  /**
   * @param detaching the words that start a command in a session of its own
   * @param marked a shell command that prints the pid of each process whose {@link
   *     ProcessControl#MARKER} begins with {@code $1}
   */
  Reaper(List<String> detaching, String marked, String runToken, Path temporaryRoot)
      throws IOException {
    List<String> command = new ArrayList<>(detaching);
    String script = "marked() { " + marked + "; }\n" + SCRIPT;
    command.addAll(
        List.of(
            "/bin/sh",
            "-c",
            script,
            "isorun-reaper",
            runToken + "-",
            temporaryRoot.toAbsolutePath().toString()));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(new File("/"))
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    // If this JVM is itself a fork of another run, the script must survive that fork's clean-up.
    builder.environment().remove(ProcessControl.MARKER);
    this.process = builder.start();
  }

  /** Has it end without doing anything. */
  void dismiss() {
    try (OutputStream pipe = process.getOutputStream()) {
      pipe.write('\n');
    } catch (IOException e) {
      process.destroyForcibly();
    }
  }
}
