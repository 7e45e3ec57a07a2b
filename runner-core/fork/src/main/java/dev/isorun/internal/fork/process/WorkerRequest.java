package dev.isorun.internal.fork.process;

import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import java.util.List;

/**
 * What one worker is asked to do, and in which JVM.
 *
 * @param jobs the request messages that {@link Protocol} describes, in the order to run them
 * @param maxFailures the worker stops by itself after so many failures
 */
public record WorkerRequest(Jvm jvm, List<Message> jobs, int maxFailures) {
  /** A request for one job, with no limit on failures. */
  public static WorkerRequest of(Jvm jvm, Message job) {
    return new WorkerRequest(jvm, List.of(job), Integer.MAX_VALUE);
  }
}
