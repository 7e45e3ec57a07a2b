package dev.isorun.internal.fork.process;

import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.jvm.Startup;
import dev.isorun.internal.worker.protocol.Protocol;
import java.io.IOException;
import java.util.List;

/** Starts a worker by running {@code java}. */
public record FreshJvm(Startup startup) implements WorkerStarter {
  @Override
  public Fork start(WorkerRequest request, ForkHost host, ForkFiles files) throws IOException {
    Jvm jvm = JavaCommand.hidingSecrets(request.jvm(), files.directory());
    List<String> command =
        JavaCommand.prepare(
            new WorkerRequest(jvm, request.jobs(), request.maxFailures()),
            startup.withFlags(host.flagsFor(jvm, files)),
            files,
            host.lifeline());
    return request.jobs().stream().anyMatch(job -> job.type().equals(Protocol.STAND_BY))
        ? host.startWithOpenInput(command, jvm.environment(), files)
        : host.start(command, jvm.environment(), files);
  }
}
