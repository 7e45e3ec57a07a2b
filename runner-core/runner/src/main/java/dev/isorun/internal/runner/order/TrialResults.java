package dev.isorun.internal.runner.order;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.fork.model.TestOutcome;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.run.TestFork;
import dev.isorun.internal.fork.touch.Touches;
import dev.isorun.internal.runner.order.search.Result;
import dev.isorun.internal.runner.order.state.Trial;
import dev.isorun.internal.worker.protocol.Protocol;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** The results of the tests of one JVM, gathered as it runs. A test may run more than once. */
class TrialResults implements TestFork.Listener {
  private final List<Target> order;
  private final Map<String, Target> byId = new HashMap<>();
  private final Map<Target, List<Trial>> runs = new HashMap<>();

  /** The ids of the outcomes so far of the run that is going on: a test's, or its invocations'. */
  private final Set<String> inThisRun = new HashSet<>();

  private IntConsumer progress = started -> {};
  private int started;
  private @Nullable Target running;
  private @Nullable Target lastEnded;
  private @Nullable Target fatal;
  private volatile @Nullable ForkFiles files;
  private volatile boolean stopped;

  TrialResults(List<Target> order) {
    this.order = order;
    order.forEach(test -> byId.putIfAbsent(test.test().id(), test));
    order.forEach(test -> byId.put(test.asked().id(), test));
  }

  final List<Target> order() {
    return order;
  }

  final void onProgress(IntConsumer action) {
    progress = action;
  }

  /** How each run of a test ended. Empty if the JVM did not get to it. */
  final List<Trial> runsOf(Target test) {
    return runs.getOrDefault(test, List.of());
  }

  final Trial lastRunOf(Target test) {
    List<Trial> own = runsOf(test);
    return own.isEmpty() ? Trial.NOT_RUN : own.get(own.size() - 1);
  }

  /** The worst result of its runs. Null if the JVM did not get to it. */
  final @Nullable Result resultOf(Target test) {
    return runsOf(test).stream().map(Trial::result).reduce(Result::and).orElse(null);
  }

  /** The test at which the JVM crashed or timed out, if it did. */
  final @Nullable Target fatal() {
    return fatal;
  }

  @Override
  public final void starting(ForkFiles own) {
    // Of an attempt that was discarded.
    runs.clear();
    inThisRun.clear();
    started = 0;
    running = null;
    lastEnded = null;
    fatal = null;
    files = own;
    if (own.recording() != null) {
      own.recording().keep();
    }
    if (stopped) {
      stop();
    }
  }

  @Override
  public final void started(TestInfo info) {
    Target test = info.parsedId().findIn(byId);
    if (test != null && !test.equals(running)) {
      running = test;
      progress.accept(++started);
      begins(test);
    }
  }

  @Override
  public final void finished(TestOutcome outcome) {
    Verdict.Kind kind = outcome.verdict().kind();
    Target test = outcome.test().parsedId().findIn(byId);
    Target last = order.get(order.size() - 1);
    if (test == null
        && outcome.test().methodName() == null
        && last.scanClass().equals(outcome.test().className())) {
      // The set-up of a class whose tests have all run before is charged to no test.
      test = last;
    }
    if (test == null || kind == Verdict.Kind.NOT_RUN) {
      return;
    }
    if (fatal == null && (kind == Verdict.Kind.CRASHED || kind == Verdict.Kind.TIMED_OUT)) {
      fatal = test;
    }
    Trial trial =
        outcome.verdict().isFailure()
            ? new Trial(Result.FAIL, outcome.verdict())
            : new Trial(kind == Verdict.Kind.PASSED ? Result.PASS : Result.SKIP, null);
    add(test, outcome.test().id(), trial);
    ends(test, trial.result());
  }

  private void add(Target test, String outcomeId, Trial trial) {
    List<Trial> own = runs.computeIfAbsent(test, first -> new ArrayList<>());
    if (!test.equals(lastEnded) || inThisRun.contains(outcomeId)) {
      inThisRun.clear();
      own.add(trial);
    } else if (trial.result().compareTo(lastRunOf(test).result()) > 0) {
      own.set(own.size() - 1, trial);
    }
    inThisRun.add(outcomeId);
    lastEnded = test;
  }

  /** Called when another test than the last one starts. */
  void begins(Target test) {}

  /** Called for each outcome of a test, of which it has one for each invocation. */
  void ends(Target test, Result result) {}

  /** What the JVM has touched; nothing where that cannot be recorded. */
  final Touches touches() {
    ForkFiles own = files;
    return own == null || own.recording() == null ? Touches.NONE : own.recording().touches();
  }

  /** Has the JVM start no further test. May be called from any thread. */
  final void stop() {
    stopped = true;
    ForkFiles own = files;
    try {
      if (own != null) {
        own.directory().resolve(Protocol.STOP_FILE).toFile().createNewFile();
      }
    } catch (IOException e) {
      // It has ended, or it runs to its end.
    }
  }

  /** Nobody reads the output of a trial: {@code repro} shows it. */
  final void discardLogs() {
    ForkFiles own = files;
    if (own != null) {
      FileTrees.delete(own.directory());
    }
  }
}
