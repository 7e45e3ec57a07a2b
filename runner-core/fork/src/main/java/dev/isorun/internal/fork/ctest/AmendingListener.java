package dev.isorun.internal.fork.ctest;

import dev.isorun.internal.fork.model.TestOutcome;
import dev.isorun.internal.fork.run.ForwardingListener;
import dev.isorun.internal.fork.run.TestFork;

/** Passes on what a GoogleTest fork reports, with CTest's rules applied to each outcome. */
public final class AmendingListener extends ForwardingListener {
  private final CTestRules rules;

  public AmendingListener(TestFork.Listener next, CTestRules rules) {
    super(next);
    this.rules = rules;
  }

  @Override
  public void finished(TestOutcome outcome) {
    super.finished(rules.amend(outcome));
  }
}
