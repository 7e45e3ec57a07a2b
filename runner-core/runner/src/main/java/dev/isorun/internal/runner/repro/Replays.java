package dev.isorun.internal.runner.repro;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.runner.config.Matrix;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.plan.PlanRequest;
import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.runner.plan.Variant;
import dev.isorun.internal.runner.select.IdScope;
import dev.isorun.internal.worker.protocol.TestId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Finds the tests that {@code isorun repro} names, and sets them up as they were recorded. */
public final class Replays {
  private final RecordedRun recording;
  private final RecordedSetup setup;
  private final PlanRequest request;
  private final Function<PlanRequest, Plan> planner;

  /** A replay, and the tests that ran in the recorded JVM: before its first one, and in all. */
  public record Found(Replay replay, List<String> recordedBefore, List<String> recordedInJvm) {
    /** The tests that its verdict rests on, if its class is judged as one or runs concurrently. */
    public List<String> classmates() {
      return recordedInJvm.stream()
          .filter(id -> replay.fork().oneVerdict() && replay.fork().keepsTogether(TestId.parse(id)))
          .toList();
    }

    /** The earlier tests that it depends on, because its class shares state on purpose. */
    public List<String> earlierSteps() {
      return recordedBefore.stream()
          .filter(id -> replay.fork().keepsTogether(TestId.parse(id)))
          .toList();
    }
  }

  public Replays(
      RecordedRun recording,
      RecordedSetup setup,
      PlanRequest request,
      Function<PlanRequest, Plan> planner) {
    this.recording = recording;
    this.setup = setup;
    this.request = request;
    this.planner = planner;
  }

  /** One for each JVM that the tests beneath {@code id} need. */
  public List<Found> find(String id, List<String> after) {
    Plan plan = plan(request, id, after);
    List<PlannedTest> all = PlannedTest.allIn(plan);
    List<PlannedTest> named = PlannedTest.named(id, all);
    RecordedRun.Entry exact = recording.tests().get(id);
    List<String> before = after;
    IdScope unknownHere = null;
    if (named.isEmpty() && exact != null && !exact.bareId().equals(id)) {
      unknownHere = exact.scope();
      // This checkout lacks the test's config or matrix, but the variables that they set were
      // recorded.
      before = after.stream().map(this::bare).toList();
      PlanRequest plain =
          new PlanRequest(
              request.settings(),
              request.selection(),
              List.of(),
              List.of(),
              List.of(),
              request.programs(),
              request.googleTests(),
              Matrix.parse(List.of()));
      plan = plan(plain, exact.bareId(), before);
      all = PlannedTest.allIn(plan);
      named = PlannedTest.named(exact.bareId(), all);
    }
    if (named.isEmpty()) {
      throw NoSuchTestException.in(plan, id);
    }
    Map<PlannedFork, List<PlannedTest>> byFork = new LinkedHashMap<>();
    named.forEach(test -> byFork.computeIfAbsent(test.fork(), fork -> new ArrayList<>()).add(test));
    List<Found> found = new ArrayList<>();
    for (List<PlannedTest> tests : byFork.values()) {
      PlannedTest first = tests.get(0);
      RecordedRun.Entry entry = exact != null ? exact : recording.find(first);
      PlannedFork fork = first.fork().with(tests.stream().map(PlannedTest::target).toList());
      if (entry != null) {
        fork = fork.in(setup.over(fork.variant(), entry));
      }
      if (unknownHere != null) {
        fork =
            fork.in(new Variant(fork.variant().module(), unknownHere, fork.variant().settings()));
      }
      int slot = entry == null || entry.fork() == null ? 1 : entry.fork().slot();
      List<PlannedTest> earlier = predecessors(first, before, all);
      for (PlannedTest test : earlier) {
        fork = fork.in(fork.variant().alsoNeeding(test.needs()));
      }
      Replay replay =
          new Replay(
              fork,
              earlier.stream().map(PlannedTest::target).toList(),
              true,
              slot,
              plan.late(),
              plan.dependencies()
                  .around(
                      Stream.concat(earlier.stream(), tests.stream())
                          .map(PlannedTest::id)
                          .toList()));
      found.add(
          new Found(
              replay,
              entry == null ? List.of() : entry.predecessors(),
              entry == null || entry.fork() == null ? List.of() : entry.fork().order()));
    }
    return found;
  }

  private String bare(String id) {
    RecordedRun.Entry entry = recording.tests().get(id);
    return entry == null ? id : entry.bareId();
  }

  private Plan plan(PlanRequest base, String id, List<String> after) {
    List<String> ids = Stream.concat(Stream.of(id), after.stream()).distinct().toList();
    return planner.apply(base.naming(ids));
  }

  private static List<PlannedTest> predecessors(
      PlannedTest test, List<String> ids, List<PlannedTest> all) {
    List<PlannedTest> tests = new ArrayList<>();
    for (String id : ids) {
      List<PlannedTest> named = PlannedTest.named(id, all);
      if (named.isEmpty()) {
        throw new NoSuchTestException(id);
      }
      // A test of another config can still run in this one's JVM; one of another module cannot.
      Set<Target> seen = new HashSet<>();
      List<PlannedTest> usable =
          named.stream()
              .filter(other -> other.canShare() && test.canShare())
              .filter(other -> Objects.equals(other.scope().module(), test.scope().module()))
              .filter(
                  other ->
                      other
                          .fork()
                          .workload()
                          .executable()
                          .equals(test.fork().workload().executable()))
              .filter(other -> seen.add(other.target()))
              .toList();
      if (usable.isEmpty()) {
        throw new UsageException(
            "%s cannot share a JVM with %s: --after takes plain tests of the same module"
                .formatted(id, test.id()));
      }
      tests.addAll(usable);
    }
    return tests;
  }
}
