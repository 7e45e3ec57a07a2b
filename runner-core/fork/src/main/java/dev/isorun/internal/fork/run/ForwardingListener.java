package dev.isorun.internal.fork.run;

import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.fork.model.TestOutcome;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.fork.process.ForkFiles;
import java.time.Duration;
import java.util.List;

/** Passes on all that a fork reports, except where a subclass steps in. */
public abstract class ForwardingListener implements TestFork.Listener {
  private final TestFork.Listener next;

  protected ForwardingListener(TestFork.Listener next) {
    this.next = next;
  }

  @Override
  public void starting(ForkFiles files) {
    next.starting(files);
  }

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
  public boolean storesOutput() {
    return next.storesOutput();
  }

  @Override
  public void failing(Verdict verdict) {
    next.failing(verdict);
  }

  @Override
  public void skipping(String reason) {
    next.skipping(reason);
  }

  @Override
  public void containerFailed(TestInfo container, Verdict verdict, boolean inClassSetUp) {
    next.containerFailed(container, verdict, inClassSetUp);
  }

  @Override
  public boolean takesRerun() {
    return next.takesRerun();
  }

  @Override
  public List<Target> beginRerun() {
    return next.beginRerun();
  }

  @Override
  public List<Target> takeRestOfClass() {
    return next.takeRestOfClass();
  }

  @Override
  public void finished(TestOutcome outcome) {
    next.finished(outcome);
  }
}
