package dev.isorun.internal.runner.command;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.runner.plan.Workload;
import dev.isorun.internal.runner.project.FailurePolicy;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.results.RunVerdict;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.results.TestResult;
import dev.isorun.internal.runner.schedule.ResultMaker;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Judges results by the {@link FailurePolicy} of each module, as its build would. */
final class BuildJudge {
  private BuildJudge() {}

  /** A sentence for each module that has as many flaky tests as fail its build. */
  static List<String> excessFlakes(Plan plan, Results results) {
    Map<String, FailurePolicy> policies = policies(plan);
    Map<String, Integer> flakes = new TreeMap<>();
    results.forEachTest(
        Set.of(Status.FLAKY), test -> flakes.merge(nameOf(test.module()), 1, Integer::sum));
    List<String> sentences = new ArrayList<>();
    flakes.forEach(
        (module, count) -> {
          FailurePolicy policy = policies.getOrDefault(module, FailurePolicy.NONE);
          if (policy.flakeLimit() > 0
              && count >= policy.flakeLimit()
              && !policy.ignoresFailures()) {
            sentences.add(
                "%s has %d flaky, and the build fails at %d"
                    .formatted(module, count, policy.flakeLimit()));
          }
        });
    return sentences;
  }

  /**
   * A sentence for each class whose set-up failed, and whose tests all skipped when it was run
   * again. Surefire takes that failure back only for a test that passes.
   */
  static List<String> unforgivenSetUps(Plan plan, Results results) {
    Map<String, FailurePolicy> policies = policies(plan);
    Set<String> classes = new TreeSet<>();
    if (policies.values().stream().anyMatch(policy -> policy.reruns() > 0)) {
      results.forEachTest(
          Set.of(Status.SKIPPED),
          test -> {
            FailurePolicy policy = policies.getOrDefault(nameOf(test.module()), FailurePolicy.NONE);
            if (policy.rerunsInSameJvm()
                && !policy.ignoresFailures()
                && test.attempts().stream().anyMatch(attempt -> attempt.status().isFailure())) {
              classes.add(classOf(test));
            }
          });
    }
    if (!classes.isEmpty()) {
      results.forEachTest(
          Set.of(Status.PASSED, Status.FLAKY), test -> classes.remove(classOf(test)));
    }
    return classes.stream()
        .map(name -> "the set-up of " + name + " failed, and none of its tests passed afterwards")
        .toList();
  }

  private static String classOf(TestResult test) {
    String topLevel = String.valueOf(test.info().className()).split("\\$", 2)[0];
    return test.module() == null ? topLevel : test.module() + "::" + topLevel;
  }

  /** Whether each failure is of a build's own test, in a module that ignores failed tests. */
  static boolean ignoresEveryFailure(Plan plan, Results results) {
    Map<String, FailurePolicy> policies = policies(plan);
    Set<String> brokenAndUnjudged =
        plan.broken().stream()
            .filter(broken -> !broken.variant().module().policy().isJudged())
            .map(broken -> ResultMaker.id(broken.variant(), broken.test().id()))
            .collect(Collectors.toSet());
    return results
        .first(Integer.MAX_VALUE, Status.FAILURES)
        .allMatch(
            test -> {
              FailurePolicy policy =
                  policies.getOrDefault(nameOf(test.module()), FailurePolicy.NONE);
              return (test.info().uniqueId() != null && policy.ignoresFailures())
                  || brokenAndUnjudged.contains(test.id());
            });
  }

  /**
   * The verdict where failed tests are ignored, and so are those that the build's limit kept out.
   */
  static RunVerdict apartFromFailures(Results results, boolean limitIsBuilds) {
    RunVerdict rest = RunVerdict.apartFromFailedTests(results);
    return rest.kind() == RunVerdict.Kind.INCOMPLETE && results.run().complete() && limitIsBuilds
        ? RunVerdict.PASSED
        : rest;
  }

  /**
   * After how many failures the build would start no more tests. A limit does not hold for a run of
   * several modules if failures can be ignored, since the build would go on to the next module.
   */
  static int failureLimit(Plan plan, boolean moreModulesFollow) {
    Collection<FailurePolicy> policies = policies(plan).values();
    if ((moreModulesFollow || policies.size() > 1)
        && policies.stream().anyMatch(FailurePolicy::ignoresFailures)) {
      return Integer.MAX_VALUE;
    }
    return policies.stream()
        .mapToInt(FailurePolicy::stopAfter)
        .filter(count -> count > 0)
        .min()
        .orElse(Integer.MAX_VALUE);
  }

  private static Map<String, FailurePolicy> policies(Plan plan) {
    Map<String, FailurePolicy> policies = new HashMap<>();
    modulesOf(plan).forEach(module -> policies.put(nameOf(module.name()), module.policy()));
    return policies;
  }

  /** The build's modules that have tests in the plan. */
  static Collection<TestModule> modulesOf(Plan plan) {
    Map<String, TestModule> modules = new TreeMap<>();
    for (PlannedFork fork : plan.forks()) {
      if (fork.workload().equals(Workload.TESTS)) {
        modules.put(nameOf(fork.variant().module().name()), fork.variant().module());
      }
    }
    return modules.values();
  }

  private static String nameOf(@Nullable String module) {
    return requireNonNullElse(module, "the root module");
  }
}
