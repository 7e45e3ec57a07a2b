package dev.isorun.internal.runner.repro;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.TestOutcome;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.run.TestFork;
import dev.isorun.internal.runner.console.FailureText;
import dev.isorun.internal.runner.console.Terminal;
import dev.isorun.internal.runner.plan.Debugging;
import dev.isorun.internal.runner.plan.Dependencies;
import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.results.TestResult;
import dev.isorun.internal.runner.schedule.FixtureRunner;
import dev.isorun.internal.runner.schedule.OnDemandScheduler;
import dev.isorun.internal.runner.schedule.ResultMaker;
import dev.isorun.internal.runner.select.LateSelection;
import dev.isorun.internal.runner.session.Session;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One JVM of {@code isorun repro}.
 *
 * @param fork holds the tests that are asked about
 * @param after run before them, in this order
 * @param ordered false to leave the order of all to their engine, which may overlap them
 * @param fixtures the tests of CTest's that run in forks of their own around it
 */
public record Replay(
    PlannedFork fork,
    List<Target> after,
    boolean ordered,
    int slot,
    LateSelection selection,
    Dependencies.Around fixtures) {

  /** The same replay, waiting for a debugger. */
  public Replay debugged(int port) {
    return new Replay(Debugging.of(fork, port), after, ordered, slot, selection, fixtures);
  }

  /** The same replay with all the invocations of its methods. */
  public Replay withWholeSeries() {
    List<Target> whole =
        fork.targets().stream().map(target -> target.within(null)).distinct().toList();
    return new Replay(fork.with(whole), after, ordered, slot, selection, fixtures);
  }

  /** The same replay with the other tests beside its own, as in the run, and not before them. */
  public Replay unordered() {
    List<Target> others =
        after.stream()
            .filter(other -> fork.targets().stream().noneMatch(own -> own.covers(other.asked())))
            .toList();
    return new Replay(fork, others, false, slot, selection, fixtures);
  }

  /** All of its tests, in the order to run them. */
  List<Target> order() {
    return Stream.concat(after.stream(), fork.targets().stream()).toList();
  }

  /** Runs it with live output and prints the verdicts. Returns those of the tests asked about. */
  public List<TestResult> run(
      Session session, Terminal terminal, PrintStream out, PrintStream err) {
    ResultMaker maker = new ResultMaker(session.root(), List.of());
    Watcher watcher = new Watcher(maker, out, err);
    TestFork.Report report;
    try {
      report = start(session, watcher);
    } finally {
      watcher.endOutput();
    }
    FailureText text = new FailureText(terminal);
    for (TestResult result : watcher.results.values()) {
      if (result.status().isFailure()
          || after.size() <= 20
          || watcher.asked.contains(result.id())) {
        terminal.println(text.label(result.status()) + " " + Terminal.printable(result.label()));
        text.printCause(result.outcome());
      }
    }
    List<TestResult> asked = new ArrayList<>();
    watcher.asked.forEach(id -> asked.add(requireNonNull(watcher.results.get(id))));
    for (Target left : report.remaining()) {
      if (fork.targets().contains(left)) {
        String id = Terminal.printable(ResultMaker.id(fork.variant(), left.asked().id()));
        terminal.println(text.label(Status.NOT_RUN) + " " + id + ": the JVM ended before it");
        asked.add(maker.of(fork.variant(), left.asked(), Verdict.of(Verdict.Kind.NOT_RUN, null)));
      }
    }
    return asked;
  }

  private TestFork.Report start(Session session, Watcher watcher) {
    PlannedFork whole =
        after.isEmpty() || !ordered
            ? fork.with(order())
            : PlannedFork.of(
                fork.variant(), order(), fork.workload().inOrder(new Message(Protocol.ORDERED)));
    List<TestFork.Report> report = new ArrayList<>();
    FixtureRunner.around(
        session,
        fixtures,
        () -> report.add(new OnDemandScheduler(session, slot, 1).runAgain(whole, watcher)));
    return report.get(0);
  }

  private final class Watcher implements TestFork.Listener {
    final Map<String, TestResult> results = new LinkedHashMap<>();
    final Set<String> asked = new LinkedHashSet<>();
    private final ResultMaker maker;
    private final PrintStream out;
    private final PrintStream err;
    private @Nullable LiveOutput output;

    Watcher(ResultMaker maker, PrintStream out, PrintStream err) {
      this.maker = maker;
      this.out = out;
      this.err = err;
    }

    @Override
    public void starting(ForkFiles files) {
      endOutput();
      output = new LiveOutput(files, out, err);
    }

    @Override
    public void finished(TestOutcome outcome) {
      boolean planned =
          order().stream().anyMatch(target -> target.test().id().equals(outcome.test().id()));
      if (!planned && !selection.takes(outcome.test(), fork.variant().scope())) {
        return;
      }
      TestResult result = maker.of(fork.variant(), outcome, 0, 0);
      results.put(result.id(), result);
      if (after.isEmpty()
          || fork.targets().stream().anyMatch(target -> target.covers(outcome.test()))) {
        asked.add(result.id());
      }
    }

    void endOutput() {
      if (output != null) {
        output.close();
      }
    }
  }
}
