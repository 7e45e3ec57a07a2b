package dev.isorun.internal.runner.schedule;

import dev.isorun.internal.runner.report.Reporter;
import dev.isorun.internal.runner.report.RunEvent;
import dev.isorun.internal.runner.results.ForkRecord;
import dev.isorun.internal.runner.results.Journal;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.results.TestResult;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Puts what all slots report into one order: first into the journal, then to the reporters. */
final class Recorder {
  private final Journal journal;
  private final List<Reporter> reporters;
  private final boolean repeating;
  private final Set<String> finalFailures = new HashSet<>();

  Recorder(Journal journal, List<Reporter> reporters, boolean repeating) {
    this.journal = journal;
    this.reporters = reporters;
    this.repeating = repeating;
  }

  synchronized void emit(RunEvent event) {
    for (Reporter reporter : reporters) {
      reporter.on(event);
    }
  }

  /** {@code mayBeRetried} keeps a failure from counting towards the limit on failures. */
  synchronized void record(TestResult latest, boolean mayBeRetried) {
    TestResult result =
        journal
            .find(latest.id())
            .map(e -> repeating ? Attempts.repeated(e, latest) : Attempts.retried(e, latest))
            .orElse(latest);
    Status replaced = journal.record(result);
    if (result.status().isFailure() && !mayBeRetried) {
      finalFailures.add(result.id());
    }
    emit(new RunEvent.TestFinished(result, replaced));
  }

  synchronized void record(int index, ForkRecord fork, int done, int planned) {
    journal.record(index, fork);
    emit(new RunEvent.ForkFinished(index, fork, done, planned));
  }

  synchronized boolean has(String id) {
    return journal.find(id).isPresent();
  }

  synchronized int failures() {
    return finalFailures.size();
  }
}
