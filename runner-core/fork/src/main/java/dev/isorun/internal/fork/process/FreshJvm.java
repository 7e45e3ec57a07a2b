package dev.isorun.internal.fork.process;

import dev.isorun.internal.fork.jvm.Startup;
import java.io.IOException;

/** Starts a worker by running {@code java}. */
public record FreshJvm(Startup startup) implements WorkerStarter {
  @Override
  public Fork start(WorkerRequest request, ForkHost host, ForkFiles files) throws IOException {
    return host.start(
        JavaCommand.prepare(request, startup, files, host.lifeline()),
        request.jvm().environment(),
        files);
  }
}
