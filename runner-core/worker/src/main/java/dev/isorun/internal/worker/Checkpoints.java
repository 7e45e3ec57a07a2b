package dev.isorun.internal.worker;

import dev.isorun.internal.worker.state.ProbeProtocol;
import dev.isorun.internal.worker.state.StateProbe;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;

/**
 * Finds the moments of an exact order at which its state probe acts, if it has one. Where the
 * suspects share an execution with the subject, the class's set-up comes before all of them.
 */
final class Checkpoints {
  private final @Nullable StateProbe probe;
  private final List<Message> steps;
  private final int subject;
  private boolean started;
  private boolean reachedSubject;

  Checkpoints(Message job, List<Message> steps) {
    boolean probed = job.find(ProbeProtocol.DIRECTORY) != null;
    this.probe = probed ? new StateProbe(job) : null;
    this.steps = steps;
    this.subject = probed ? (int) job.number(ProbeProtocol.SUBJECT) : -1;
  }

  /** The steps from this index are about to be discovered, which may already run their code. */
  void beforeDiscovery(int from, int to) {
    if (subject >= to || from == subject) {
      start();
    }
    if (from == subject) {
      beforeSubject();
    }
  }

  /** The listener for an execution of these steps. */
  TestExecutionListener during(int from, int to, TestNames names) {
    if (subject <= from || subject >= to) {
      start();
      return new TestExecutionListener() {};
    }
    return new TestExecutionListener() {
      @Override
      public void executionStarted(TestIdentifier test) {
        if (idOf(test, names).equals(steps.get(from).get("id"))) {
          start();
        }
      }

      @Override
      public void executionSkipped(TestIdentifier test, @Nullable String reason) {
        ended(test);
      }

      @Override
      public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        ended(test);
      }

      /** Not at the subject's start, by when Jupiter has made its instance. */
      private void ended(TestIdentifier test) {
        if (idOf(test, names).equals(steps.get(subject - 1).get("id"))) {
          beforeSubject();
        }
      }
    };
  }

  private void start() {
    if (probe != null && !started) {
      started = true;
      probe.start();
    }
  }

  private void beforeSubject() {
    if (probe != null && !reachedSubject) {
      reachedSubject = true;
      probe.before();
    }
  }

  void end() {
    if (probe != null) {
      probe.end();
    }
  }

  static String idOf(TestIdentifier test, TestNames names) {
    String parent = test.getParentId().orElse(null);
    return names.of(test.getUniqueId(), parent, test.getSource().orElse(null)).id;
  }
}
