package dev.isorun.internal.runner.command;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import dev.isorun.internal.runner.config.Selection;
import dev.isorun.internal.runner.console.Terminal;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.runner.repro.BuildValues;
import dev.isorun.internal.runner.repro.RecordedArgs;
import dev.isorun.internal.runner.results.Journal;
import dev.isorun.internal.runner.results.Outcome;
import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.results.ResultsFile;
import dev.isorun.internal.runner.results.RunVerdict;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.results.StoredResults;
import dev.isorun.internal.runner.results.TestResult;
import dev.isorun.internal.runner.workspace.Configuration;
import dev.isorun.internal.runner.workspace.RequestContext;
import dev.isorun.internal.runner.workspace.Run;
import dev.isorun.internal.worker.protocol.TestId;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Carries out {@link Request.Rerun}. It passes only if every recorded failure has run again. */
public final class RerunTests implements RunPipeline.TestSource {
  private static final Set<Status> NOT_PASSED =
      Set.of(Status.FAILED, Status.CRASHED, Status.TIMED_OUT, Status.NOT_RUN);

  private final Run run;
  private final Results earlier;
  private final Set<String> failures = new HashSet<>();
  private final Set<Selection.RecordedTest> wanted = new LinkedHashSet<>();

  private RerunTests(Run run, Results earlier) {
    this.run = run;
    this.earlier = earlier;
    earlier.forEachTest(NOT_PASSED, this::want);
    earlier.forEachTest(
        Status.FAILURES,
        test -> {
          failures.add(test.id());
          TestId.parse(test.id()).ancestors().forEach(method -> failures.add(method.toString()));
        });
  }

  public static RunVerdict rerun(Request.Rerun request, RequestContext context) {
    Options own = request.options();
    Terminal terminal = context.environment().terminal(own);
    if (own.has(Option.TEST)) {
      throw new UsageException(
          "rerun picks its own tests: narrow them with --exclude, or use run --test");
    }
    Path file =
        request.results() != null
            ? request.results()
            : Configuration.read(request.project(), own).state().lastResults();
    try (StoredResults earlier = ResultsFile.open(file)) {
      if (earlier.summary().failures() + earlier.summary().notRun() == 0) {
        if (!earlier.run().complete() && earlier.summary().total() == 0) {
          return new RunVerdict(
              RunVerdict.Kind.INCOMPLETE,
              "the run in " + file + " ended before it knew its tests: use isorun run");
        }
        if (!earlier.run().buildFailures().isEmpty()) {
          return new RunVerdict(
              RunVerdict.Kind.FAILED, String.join("\n", standingFailures(earlier)));
        }
        terminal.info("Nothing to rerun: no test in " + file + " failed or was left out.");
        return RunVerdict.PASSED;
      }
      RecordedArgs recorded = new RecordedArgs(earlier.run().projectArgs());
      Path root = recorded.root(request.project());
      Options options =
          new BuildValues(Configuration.read(root, own).state())
              .revealedIn(recorded, root)
              .replay(root, own, context.environment().variables(), terminal::warn);
      if (earlier.run().isPartOfPlan()
          && Configuration.read(root, options).options().has(Option.SHARD)) {
        // These are one shard's failures already, and no other shard would run any of them.
        options = options.with(Option.SHARD, "1/1");
      }
      try (Run run = new Run(Configuration.read(root, options), Run.Goal.RUN_TESTS, context)) {
        return RunPipeline.run(run, new RerunTests(run, earlier));
      }
    }
  }

  @Override
  public List<String> standingFailures() {
    return standingFailures(earlier);
  }

  private static List<String> standingFailures(Results earlier) {
    String prefix = "only `isorun run` can clear this earlier failure: ";
    return earlier.run().buildFailures().stream()
        .map(reason -> reason.startsWith(prefix) ? reason : prefix + reason)
        .toList();
  }

  private void want(TestResult test) {
    wanted.add(new Selection.RecordedTest(test.id(), test.className(), test.invocation()));
  }

  /** A class that shares state on purpose runs again with all the tests that it ran with. */
  @Override
  public Plan plan() {
    Plan plan = planWanted();
    Set<String> together = new HashSet<>();
    for (PlannedFork fork : plan.forks()) {
      fork.together()
          .forEach(name -> together.add(fork.variant().scope().id(TestId.named(name).toString())));
    }
    int before = wanted.size();
    if (!together.isEmpty()) {
      earlier.forEachTest(
          test -> {
            if (!Collections.disjoint(together, classIds(test))) {
              want(test);
            }
          });
    }
    return wanted.size() == before ? plan : planWanted();
  }

  private Plan planWanted() {
    return run.plan(run.request.selecting(Selection.of(run.given).ofRecorded(List.copyOf(wanted))));
  }

  /** The ids of the test's class and of those that enclose it, in its module, config and cell. */
  private static List<String> classIds(TestResult test) {
    Map<String, @Nullable String> cell = new TreeMap<>(requireNonNullElse(test.cell(), Map.of()));
    return TestId.classAndEnclosing(requireNonNullElse(test.className(), "")).stream()
        .map(
            name -> TestId.whole(test.module(), TestId.named(name).toString(), test.config(), cell))
        .toList();
  }

  /** A failure that did not run again stays in the results, so that no later rerun forgets it. */
  @Override
  public void addMissing(Plan whole, Journal results) {
    Set<String> ran = new HashSet<>();
    Set<String> above = new HashSet<>();
    results.forEachTest(
        test -> {
          if (test.status() != Status.NOT_RUN
              && (test.status() != Status.SKIPPED || !failedEarlier(test))) {
            ran.add(test.id());
            TestId id = TestId.parse(test.id());
            Stream.concat(id.ancestors().stream(), id.containers().stream())
                .forEach(parent -> above.add(parent.toString()));
            above.addAll(classIds(test));
          }
        });
    Set<String> ofOtherShards = ofOtherShards(whole);
    earlier.forEachTest(
        NOT_PASSED,
        test -> {
          TestId id = TestId.parse(test.id());
          List<String> withAncestors =
              Stream.of(List.of(id), id.ancestors(), id.containers())
                  .flatMap(List::stream)
                  .map(TestId::toString)
                  .toList();
          boolean covered =
              above.contains(id.reportingClass().orElse(id).toString())
                  || !Collections.disjoint(ran, withAncestors)
                  || !Collections.disjoint(ofOtherShards, withAncestors);
          Optional<TestResult> now = results.find(test.id());
          boolean explained =
              now.isPresent()
                  && (!test.status().isFailure()
                      || (now.get().status() == Status.NOT_RUN
                          && (now.get().outcome().fork() == null || !results.run().complete())));
          if (!covered && !explained) {
            String reason =
                "it did not pass in the earlier run, and "
                    + now.map(TestResult::outcome)
                        .map(Outcome::message)
                        .map("did not run now: "::concat)
                        .orElse("no test that ran now has its id");
            run.terminal.warn(
                Terminal.printable(test.id())
                    + " was not run again: it is gone, renamed, skipped or left out");
            results.record(test.with(Outcome.notRun(reason), List.of(), List.of()));
          }
        });
  }

  /** Whether the test, one of its invocations or its class was a recorded failure. */
  private boolean failedEarlier(TestResult test) {
    return failures.contains(test.id()) || !Collections.disjoint(failures, classIds(test));
  }

  private Set<String> ofOtherShards(Plan whole) {
    Set<String> ids = new HashSet<>();
    if (run.options.has(Option.SHARD)) {
      whole.forks().forEach(fork -> ids.addAll(fork.ids()));
      run.ownPartOf(whole).forks().forEach(fork -> fork.ids().forEach(ids::remove));
    }
    return ids;
  }

  @Override
  public RunVerdict noTests() {
    return new RunVerdict(
        RunVerdict.Kind.NO_TESTS,
        "no test matched those that did not pass. `isorun list` shows the ids");
  }
}
