package dev.isorun.internal.fork.clone.template;

import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.touch.Recording;
import java.io.IOException;

/**
 * The files of a process that runs no test. Closing ends its recording, and the others go with the
 * host's temporary directory.
 */
record Scratch(ForkFiles files, Recording recording) implements AutoCloseable {
  @Override
  public void close() throws IOException {
    recording.close();
  }
}
