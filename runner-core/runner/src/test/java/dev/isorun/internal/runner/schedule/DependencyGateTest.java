package dev.isorun.internal.runner.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isorun.internal.fork.ctest.CTestRules;
import dev.isorun.internal.fork.ctest.ResourceGroups;
import dev.isorun.internal.runner.config.Matrix;
import dev.isorun.internal.runner.config.Selection;
import dev.isorun.internal.runner.config.Settings;
import dev.isorun.internal.runner.config.Shard;
import dev.isorun.internal.runner.plan.Criteria;
import dev.isorun.internal.runner.plan.FoundTests;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.plan.PlanRequest;
import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.runner.plan.Planner;
import dev.isorun.internal.runner.plan.Sharding;
import dev.isorun.internal.runner.project.CTestTest;
import dev.isorun.internal.runner.project.CTestVariables;
import dev.isorun.internal.runner.project.Project;
import dev.isorun.internal.runner.project.RecordingLog;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

/**
 * Random CMake projects are planned, sharded and passed through the gate. No process is started.
 */
class DependencyGateTest {
  private static final CTestRules RULES =
      new CTestRules(
          false, List.of(), List.of(), List.of(), null, List.of(), new ResourceGroups(List.of()));

  private static CTestTest test(String name, CTestTest.Ties ties) {
    return new CTestTest(
        name,
        List.of("true"),
        List::of,
        Path.of("/"),
        new CTestVariables(Map.of(), List.of()),
        null,
        Set.of(),
        Set.of(),
        false,
        1,
        ties,
        RULES,
        false,
        Map.of());
  }

  /** Two set-ups, six tests that use them and each other, and two clean-ups. */
  private static List<CTestTest> project(Random random) {
    List<CTestTest> tests = new ArrayList<>();
    for (String fixture : List.of("a", "b")) {
      tests.add(
          test("up" + fixture, new CTestTest.Ties(Set.of(), Set.of(), Set.of(fixture), Set.of())));
      tests.add(
          test(
              "down" + fixture, new CTestTest.Ties(Set.of(), Set.of(), Set.of(), Set.of(fixture))));
    }
    for (int i = 0; i < 6; i++) {
      Set<String> depends =
          i > 0 && random.nextInt(3) == 0 ? Set.of("t" + random.nextInt(i)) : Set.of();
      Set<String> requires =
          random.nextBoolean() ? Set.of(random.nextBoolean() ? "a" : "b") : Set.of();
      tests.add(test("t" + i, new CTestTest.Ties(depends, requires, Set.of(), Set.of())));
    }
    Collections.shuffle(tests, random);
    return tests;
  }

  private static Plan plan(List<CTestTest> tests, List<String> selected) {
    Criteria criteria =
        new Criteria(
            new PlanRequest(
                    Settings.NONE,
                    Selection.ALL,
                    List.of(),
                    List.of(),
                    List.of(),
                    List.of(),
                    List.of(),
                    Matrix.parse(List.of("M=1,2")))
                .naming(selected),
            tests);
    List<FoundTests.OfCTest> found = new ArrayList<>();
    criteria
        .scopesOf(null)
        .forEach(
            scope -> tests.forEach(test -> found.add(new FoundTests.OfCTest(test, scope, null))));
    Project project = new Project(Path.of("/"), List.of(), Project.Part.WHOLE, tests);
    return Planner.plan(
        criteria, new FoundTests(project, List.of(), List.of(), found), new RecordingLog());
  }

  /** The starts and ends, as {@code +id} and {@code -id}, and {@code !id} for what was blocked. */
  private static List<String> run(Plan plan, String failing, boolean takeTurns, Random random) {
    DependencyGate gate =
        new DependencyGate(
            plan.forks().stream().map(Job::first).toList(), plan.dependencies(), takeTurns);
    List<String> events = new ArrayList<>();
    List<Job> running = new ArrayList<>(gate.first());
    running.forEach(job -> events.add("+" + job.fork().ids().get(0)));
    while (!running.isEmpty()) {
      PlannedFork fork = running.remove(random.nextInt(running.size())).fork();
      String id = fork.ids().get(0);
      assertThat(gate.ended(fork, false, () -> true).ready()).isEmpty();
      events.add("-" + id);
      DependencyGate.Released released = gate.ended(fork, true, () -> id.equals(failing));
      released.blocked().keySet().forEach(job -> events.add("!" + job.fork().ids().get(0)));
      released.ready().forEach(job -> events.add("+" + job.fork().ids().get(0)));
      running.addAll(released.ready());
    }
    assertThat(gate.left()).isEmpty();
    return events;
  }

  @Test
  void eachShardOfAnySelectionRunsItsTestsBetweenTheirFixturesOneCellAtATime() {
    Random random = new Random(1);
    for (int round = 0; round < 100; round++) {
      List<CTestTest> tests = project(random);
      Plan whole = plan(tests, List.of("t" + random.nextInt(6), "t" + random.nextInt(6), "t5"));
      List<String> all = new ArrayList<>();
      for (int shard = 1; shard <= 2; shard++) {
        List<String> events =
            run(
                Sharding.partOf(whole, new Shard(shard, 2), Map.of()),
                "upa{M=1}",
                round % 2 == 0,
                random);
        tests.forEach(test -> check(test, events));
        all.addAll(events);
      }
      assertThat(
              all.stream().filter(event -> !event.startsWith("-")).map(event -> event.substring(1)))
          .hasSize(whole.tests())
          .doesNotHaveDuplicates()
          .contains("t5{M=1}", "t5{M=2}");
    }
  }

  private static void check(CTestTest test, List<String> events) {
    String id = test.name() + "{M=2}";
    if (!events.contains("+" + id)) {
      return;
    }
    for (String earlier : test.ties().depends()) {
      assertThat(events).containsSubsequence("-" + earlier + "{M=2}", "+" + id);
    }
    for (String fixture : test.ties().requires()) {
      assertThat(events)
          .containsSubsequence(
              (fixture.equals("a") ? "!" : "-") + test.name() + "{M=1}",
              "-down" + fixture + "{M=1}",
              "+up" + fixture + "{M=2}",
              "-up" + fixture + "{M=2}",
              "+" + id,
              "-" + id,
              "+down" + fixture + "{M=2}");
    }
  }

  @Test
  void nothingComesBetweenAStageAndTheTestsThatItPreparesFor() {
    Set<String> none = Set.of();
    List<CTestTest> tests =
        List.of(
            test("free", new CTestTest.Ties(none, none, none, none)),
            test("build", new CTestTest.Ties(none, none, none, none)),
            test("readA", new CTestTest.Ties(Set.of("writeA"), none, none, none)),
            test("readB", new CTestTest.Ties(Set.of("writeB"), none, none, none)),
            test("writeA", new CTestTest.Ties(Set.of("build"), none, none, none)),
            test("writeB", new CTestTest.Ties(Set.of("build"), none, none, none)),
            test("up", new CTestTest.Ties(none, none, Set.of("f"), none)),
            test("one", new CTestTest.Ties(none, Set.of("f"), none, none)),
            test("two", new CTestTest.Ties(none, Set.of("f"), none, none)));

    List<String> events = run(plan(tests, List.of("*{M=1}")), "", true, new Random(1));

    assertThat(String.join(" ", events).replace("{M=1}", ""))
        .startsWith(
            "+build -build +writeA -writeA +readA -readA +writeB -writeB +readB -readB +up -up"
                + " +one +two ")
        .endsWith(" +free -free");
  }

  @Test
  void aCycleIsNamed() {
    List<CTestTest> tests =
        List.of(
            test("a", new CTestTest.Ties(Set.of("b"), Set.of(), Set.of(), Set.of())),
            test("b", new CTestTest.Ties(Set.of("a"), Set.of(), Set.of(), Set.of())));

    assertThatThrownBy(() -> plan(tests, List.of()))
        .hasMessageContaining("keeps a, b from ever starting");
  }
}
