package dev.isorun.internal.worker;

import dev.isorun.internal.worker.protocol.Message;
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
  private final int suspects;
  private final int subject;
  private boolean started;
  private boolean reachedSubject;

  Checkpoints(Message job, List<Message> steps) {
    boolean probed = job.find(ProbeProtocol.ANSWERS) != null;
    this.probe = probed ? new StateProbe(job) : null;
    this.steps = steps;
    this.suspects = probed ? (int) job.number(ProbeProtocol.SUSPECTS) : -1;
    this.subject = probed ? (int) job.number(ProbeProtocol.SUBJECT) : -1;
    for (String count : job.all(ProbeProtocol.SKIP_HASHES)) {
      skipHashes(Integer.parseInt(count));
    }
  }

  /**
   * Each thread draws identity hash codes from a fixed sequence, so this changes all later ones.
   */
  private static void skipHashes(int count) {
    for (int i = 0; i < count; i++) {
      System.identityHashCode(new Object());
    }
  }

  /** The steps from this index are about to be discovered, which may already run their code. */
  void beforeDiscovery(int from, int to) {
    if (from == subject || (from == suspects && subject >= to)) {
      start();
    }
    if (from == subject) {
      beforeSubject();
    }
  }

  /** The listener for an execution of these steps. */
  TestExecutionListener during(int from, int to, TestNames names) {
    boolean hasSuspects = from <= suspects && suspects < to;
    boolean hasSubject = from < subject && subject < to;
    if (!hasSuspects && !hasSubject) {
      return new TestExecutionListener() {};
    }
    return new TestExecutionListener() {
      @Override
      public void executionStarted(TestIdentifier test) {
        if (from == suspects && is(test, suspects)) {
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

      /** Not at the next test's start, by when Jupiter has made its instance. */
      private void ended(TestIdentifier test) {
        if (hasSuspects && from < suspects && is(test, suspects - 1)) {
          start();
        }
        if (hasSubject && is(test, subject - 1)) {
          beforeSubject();
        }
      }

      private boolean is(TestIdentifier test, int step) {
        return idOf(test, names).equals(steps.get(step).get("id"));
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
