package dev.isorun.internal.runner.plan;

import dev.isorun.internal.fork.gtest.GoogleTestBinary;
import dev.isorun.internal.runner.config.Program;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;

/** What kind of process a planned fork is. {@code ForkRunner} has a branch for each kind. */
public sealed interface Workload {
  Workload TESTS = new Tests();

  /** The same kind of tests, run in the order of the fork's targets. Only a JVM takes the job. */
  default Workload inOrder(Message job) {
    return this instanceof GoogleTest ? this : new InOrder(job);
  }

  /** JUnit Platform tests, in the order that their engines choose. */
  record Tests() implements Workload {}

  /**
   * JUnit Platform tests in exactly the order of the fork's targets, which may repeat one.
   *
   * @param job a {@link Protocol#ORDERED} message
   */
  record InOrder(Message job) implements Workload {}

  /** A program that counts as one test. The fork's only target stands for it. */
  record Standalone(Program program) implements Workload {}

  /** Cases of a GoogleTest binary, in the order of the fork's targets as far as it can run that. */
  record GoogleTest(GoogleTestBinary binary) implements Workload {}
}
