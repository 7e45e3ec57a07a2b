package dev.isorun.internal.worker;

import java.io.PrintStream;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;

/** Prints the verdicts, for a worker that was started by hand and has no parent to tell. */
final class PlainReport implements TestExecutionListener {
  private final PrintStream err = System.err;
  private TestNames names = new TestNames();
  private final String subject;
  private volatile boolean failed;

  /** {@code subject} is the id of the last test, which those before it only prepare for. */
  PlainReport(String subject) {
    this.subject = subject;
  }

  PlainReport naming(TestNames current) {
    names = current;
    return this;
  }

  @Override
  public void executionSkipped(TestIdentifier test, @Nullable String reason) {
    print("SKIPPED", test);
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    boolean failure = result.getStatus() == TestExecutionResult.Status.FAILED;
    if (failure || test.isTest()) {
      print(result.getStatus().name(), test);
      result.getThrowable().ifPresent(thrown -> thrown.printStackTrace(err));
      String id = Checkpoints.idOf(test, names);
      failed |= failure && (!test.isTest() || id.equals(subject) || id.startsWith(subject + "["));
    }
  }

  void broken(Throwable thrown) {
    thrown.printStackTrace(err);
    failed = true;
  }

  int exitCode() {
    return failed ? 1 : 0;
  }

  private void print(String status, TestIdentifier test) {
    err.println(status + " " + Checkpoints.idOf(test, names));
  }
}
