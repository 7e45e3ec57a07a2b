package dev.isorun.internal.fork.os;

import java.nio.file.Path;

/**
 * What a fork's stdout and stderr are to be opened on, for appending: its logs, or pipes to them.
 */
public record OutputTargets(Path stdout, Path stderr) {
  public static OutputTargets logsOf(ForkLogs files) {
    return new OutputTargets(files.stdout(), files.stderr());
  }
}
