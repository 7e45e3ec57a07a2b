package dev.isorun.internal.runner.order.state;

import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.runner.order.search.Result;
import dev.isorun.internal.worker.Message;
import java.util.List;

/** Runs a test in a JVM that has a state probe. */
public interface Probes {
  /** Runs these and then the subject. Called from several threads. */
  Result probe(List<Target> before, List<String> jvmArgs, Message job);
}
