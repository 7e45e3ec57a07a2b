package dev.isorun.internal.fork.ctest;

import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.fork.model.TestOutcome;
import dev.isorun.internal.fork.run.TestFork;
import java.time.Duration;

/** Passes on what a GoogleTest fork reports, with CTest's rules applied to each outcome. */
public record AmendingListener(TestFork.Listener next, CTestRules rules)
    implements TestFork.Listener {
  @Override
  public void running(long pid) {
    next.running(pid);
  }

  @Override
  public void started(TestInfo test) {
    next.started(test);
  }

  @Override
  public void waiting(TestInfo test, Duration elapsed) {
    next.waiting(test, elapsed);
  }

  @Override
  public void finished(TestOutcome outcome) {
    next.finished(rules.amend(outcome));
  }
}
