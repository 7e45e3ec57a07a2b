package dev.isorun.internal.fork.os;

import java.nio.file.Path;

/**
 * What a fork's stdout and stderr are to be opened on, for appending: its logs, or pipes to them.
 */
public record Outlets(Path stdout, Path stderr) {
  public static Outlets logsOf(ForkLogs files) {
    return new Outlets(files.stdout(), files.stderr());
  }
}
