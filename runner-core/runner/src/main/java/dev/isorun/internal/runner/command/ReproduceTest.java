package dev.isorun.internal.runner.command;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import dev.isorun.internal.runner.config.Settings;
import dev.isorun.internal.runner.console.Terminal;
import dev.isorun.internal.runner.plan.Debugging;
import dev.isorun.internal.runner.repro.BuildValues;
import dev.isorun.internal.runner.repro.RecordedArgs;
import dev.isorun.internal.runner.repro.RecordedRun;
import dev.isorun.internal.runner.repro.RecordedSetup;
import dev.isorun.internal.runner.repro.Replay;
import dev.isorun.internal.runner.repro.Replays;
import dev.isorun.internal.runner.repro.ShellLine;
import dev.isorun.internal.runner.results.Journal;
import dev.isorun.internal.runner.results.Outcome;
import dev.isorun.internal.runner.results.RunVerdict;
import dev.isorun.internal.runner.results.TestResult;
import dev.isorun.internal.runner.session.StateDirectory;
import dev.isorun.internal.runner.workspace.Configuration;
import dev.isorun.internal.runner.workspace.RequestContext;
import dev.isorun.internal.runner.workspace.Run;
import dev.isorun.internal.runner.workspace.RunEnvironment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Carries out {@link Request.Repro}. */
public final class ReproduceTest {
  private ReproduceTest() {}

  public static RunVerdict repro(Request.Repro request, RequestContext context) {
    Options own = request.options();
    if (request.id().isBlank()
        || request.after().stream().anyMatch(String::isBlank)
        || own.has(Option.TEST)) {
      throw new UsageException("repro takes one id, and others with --after; none may be empty");
    }
    RunEnvironment environment = context.environment();
    boolean print = request.print();

    RecordedRun earlier = recordedRun(request);
    RecordedArgs recorded = new RecordedArgs(earlier.projectArgs());
    Path root = recorded.root(request.project());
    // The terminal depends on the options, so what is wrong with those has to wait for it.
    List<String> warnings = new ArrayList<>();
    // Each test's variables are recorded too, so files that stayed on another machine can go.
    Options options =
        new BuildValues(Configuration.read(root, own).state())
            .revealedIn(recorded, root)
            .withoutMissing(List.of(Option.ENV_FILE, Option.CONFIG_FILE), root, arg -> {})
            .replay(root, own, environment.variables(), warnings::add);
    try (Run run = new Run(Configuration.read(root, options), Run.Goal.RUN_TESTS, context, print)) {
      warnings.forEach(run.terminal::warn);
      RecordedSetup setup =
          new RecordedSetup(
              earlier, run.root, Settings.of(own), environment.variables(), run.terminal);
      List<Replay> replays =
          choose(request, new Replays(earlier, setup, run.request, run::plan), run.terminal);
      if (print) {
        replays.forEach(replay -> environment.out().println(ShellLine.of(replay, run.session)));
        return RunVerdict.PASSED;
      }
      return run(request.id(), replays, earlier, run);
    }
  }

  private static RecordedRun recordedRun(Request.Repro request) {
    StateDirectory state = Configuration.read(request.project(), request.options()).state();
    return Optional.ofNullable(request.results())
        .or(state::findLastResults)
        .map(RecordedRun::read)
        .orElse(RecordedRun.NONE);
  }

  private static List<Replay> choose(Request.Repro request, Replays replays, Terminal terminal) {
    String id = Terminal.idShownAs(request.id());
    List<String> after = request.after().stream().map(Terminal::idShownAs).toList();
    boolean afterRecorded = request.afterRecorded();
    Integer debugPort = Debugging.port(request.options());
    List<Replays.Found> found = replays.find(id, after);
    List<Replay> chosen = new ArrayList<>();
    for (Replays.Found one : found) {
      List<String> before = one.recordedBefore();
      Replay replay = one.replay();
      // Several tests of such a class run in its own order; a single one needs the steps before it.
      boolean single = after.isEmpty() && replay.fork().targets().size() == 1;
      List<String> first = afterRecorded ? before : single ? one.earlierSteps() : List.of();
      String own = found.size() == 1 ? id : replay.fork().ids().get(0);
      if (single && !afterRecorded && !one.classmates().isEmpty()) {
        replay = replays.find(own, one.classmates()).get(0).replay().unordered();
      } else if (!first.isEmpty()) {
        replay =
            replays
                .find(own, Stream.concat(first.stream(), after.stream()).toList())
                .get(0)
                .replay();
      } else if (afterRecorded) {
        terminal.warn("no test is recorded to have run before it in its JVM");
      } else if (after.isEmpty() && !before.isEmpty()) {
        terminal.warn(
            "it shared its JVM with %d earlier %s, and now runs alone: add --after-recorded to replay %s too"
                .formatted(
                    before.size(),
                    before.size() == 1 ? "test" : "tests",
                    before.size() == 1 ? before.get(0) : "them"));
      }
      chosen.add(debugPort == null ? replay : replay.debugged(debugPort));
    }
    return chosen;
  }

  private static RunVerdict run(String id, List<Replay> replays, RecordedRun earlier, Run run) {
    try (Journal results = Journal.temporary()) {
      for (Replay replay : replays) {
        if (!run.session.host().isCancelled()) {
          runRecordedInvocation(replay, earlier, run).forEach(results::record);
        }
      }
      RunVerdict verdict = RunVerdict.of(results);
      return verdict.kind() == RunVerdict.Kind.NO_TESTS
          ? new RunVerdict(
              verdict.kind(), "no test matched " + id + ": there is no such invocation")
          : verdict;
    }
  }

  /** If an index holds another invocation than it did then, looks for the recorded one by name. */
  private static List<TestResult> runRecordedInvocation(
      Replay replay, RecordedRun earlier, Run run) {
    RunEnvironment environment = run.context.environment();
    List<TestResult> results =
        replay.run(run.session, run.terminal, environment.out(), environment.err());
    List<String> asked = replay.fork().ids();
    for (TestResult now : results) {
      RecordedRun.Entry then = earlier.tests().get(now.id());
      String wanted = then == null ? null : then.invocation();
      if (wanted == null
          || now.invocation() == null
          || wanted.equals(now.invocation())
          || !asked.contains(now.id())) {
        continue;
      }
      String difference =
          Terminal.printable(
              "%s was '%s', and is '%s' in this JVM".formatted(now.id(), wanted, now.invocation()));
      Replay whole = replay.withWholeSeries();
      if (whole.equals(replay)) {
        if (asked.size() > 1) {
          break;
        }
        run.terminal.warn(difference + ": leave out the index to run them all");
        return List.of(now.with(Outcome.notRun(difference), List.of(), List.of()));
      }
      run.terminal.warn(difference + ", so all invocations of its method run");
      List<TestResult> all =
          whole.run(run.session, run.terminal, environment.out(), environment.err());
      List<TestResult> same =
          all.stream().filter(test -> wanted.equals(test.invocation())).toList();
      return same.isEmpty() ? all : same;
    }
    return results;
  }
}
