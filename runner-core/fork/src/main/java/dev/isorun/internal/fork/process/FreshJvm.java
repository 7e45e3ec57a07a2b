package dev.isorun.internal.fork.process;

import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.jvm.Startup;
import java.io.IOException;

/** Starts a worker by running {@code java}. */
public record FreshJvm(Startup startup) implements WorkerStarter {
  @Override
  public Fork start(WorkerRequest request, ForkHost host, ForkFiles files) throws IOException {
    Jvm jvm = JavaCommand.hidingSecrets(request.jvm(), files.directory());
    return host.start(
        JavaCommand.prepare(
            new WorkerRequest(jvm, request.jobs(), request.maxFailures()),
            startup,
            files,
            host.lifeline()),
        request.jvm().environment(),
        files);
  }
}
