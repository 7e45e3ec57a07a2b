package dev.isorun.internal.runner.order.state;

import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.worker.protocol.Message;
import java.nio.file.Path;
import java.util.List;

/** Runs one test, the subject, after others. */
public interface Probes {
  /** The test that is watched, after any that it needs on purpose. */
  List<Target> subject();

  Jvm jvm();

  /** Where isorun keeps its own files. */
  Path stateDirectory();

  /** Runs these and then the subject, in a JVM with this job. */
  Trial probe(List<Target> before, List<String> jvmArgs, Message job);

  /**
   * Runs the culprits, a candidate and the subject, for one candidate after another in one JVM. It
   * gives up after about a second, once it has tried the first few.
   *
   * @return the index of the first candidate after which the subject passed, or -1
   */
  int firstCleaner(List<Target> culprits, List<Target> candidates);
}
