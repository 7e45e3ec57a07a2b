package dev.isorun.internal.fork.launch;

import dev.isorun.internal.fork.jvm.Environment;
import dev.isorun.internal.fork.process.Fork;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.ForkHost;
import java.io.IOException;
import java.util.Collections;
import java.util.List;

/** Starts each process as a child of this JVM. */
final class LocalLauncher implements Launcher {
  @Override
  public Allocation allocate(ForkHost host, Request request, ForkFiles files) {
    return new Allocation() {
      @Override
      public List<String> nodes() {
        return Collections.nCopies(request.processes(), "localhost");
      }

      @Override
      public boolean isRemote() {
        return false;
      }

      @Override
      public Fork start(
          int index, ForkHost watcher, List<String> command, Environment environment, ForkFiles own)
          throws IOException {
        return host.start(command, environment, own).watchedBy(watcher);
      }
    };
  }

  @Override
  public int mostNodes() {
    return 1;
  }
}
