package dev.isorun.internal.runner.repro;

import dev.isorun.internal.fork.model.InvocationRange;
import dev.isorun.internal.fork.model.Locks;
import dev.isorun.internal.fork.model.Needs;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.runner.plan.Variant;
import dev.isorun.internal.runner.select.IdScope;
import dev.isorun.internal.runner.select.TestFilter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A test of a plan, or one invocation of it, with the fork that the plan has for it. */
public record PlannedTest(PlannedFork fork, Target target) {
  /** Each test once and whole, in the plan's order. */
  public static List<PlannedTest> allIn(Plan plan) {
    Map<String, PlannedTest> tests = new LinkedHashMap<>();
    for (PlannedFork fork : plan.forks()) {
      for (Target target : fork.targets()) {
        PlannedTest test = new PlannedTest(fork, target.within(null));
        tests.putIfAbsent(test.id(), test);
      }
    }
    return List.copyOf(tests.values());
  }

  /** The test with just this id, or else all that it selects as a pattern. */
  public static List<PlannedTest> named(String id, List<PlannedTest> tests) {
    List<PlannedTest> same = tests.stream().filter(test -> test.id().equals(id)).toList();
    if (!same.isEmpty()) {
      return same;
    }
    TestFilter filter = new TestFilter(List.of(id), List.of());
    List<PlannedTest> named = new ArrayList<>();
    for (PlannedTest test : tests) {
      for (List<Integer> indices : filter.select(test.target.test(), test.scope())) {
        InvocationRange range = indices.isEmpty() ? null : InvocationRange.exactly(indices);
        named.add(new PlannedTest(test.fork, test.target.within(range)));
      }
    }
    List<PlannedTest> exact = named.stream().filter(test -> test.id().equals(id)).toList();
    return exact.isEmpty() ? named : exact;
  }

  public Variant variant() {
    return fork.variant();
  }

  public IdScope scope() {
    return fork.variant().scope();
  }

  public Needs needs() {
    return variant().settings().needs();
  }

  /** The whole id. */
  public String id() {
    return scope().id(target.asked().id());
  }

  /** Whether it can run in one process, or one group of GoogleTest ranks, with other tests. */
  public boolean canShare() {
    return !fork.isProgram() && !(fork.hasRanks() && fork.isJvm());
  }

  /** Whether it would share a JVM under a build that reuses one. */
  public boolean shares() {
    return canShare() && !fork.declared();
  }

  /** Whether it names a resource that a fork beside its own might be using. */
  public boolean contends() {
    return needs().holdsAnything() || !target.locks().equals(Locks.NONE);
  }
}
