package dev.isorun.internal.runner.plan;

import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.worker.protocol.TestId;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/**
 * One process of a plan, or one group of ranks.
 *
 * @param together the classes whose tests must stay in one JVM, on a retry too
 * @param oneVerdict whether each of their verdicts also rests on the tests beside and after it
 * @param declared whether its test asks for a JVM of its own, and so gets one under any runner
 */
public record PlannedFork(
    Variant variant,
    List<Target> targets,
    Workload workload,
    Set<String> together,
    boolean oneVerdict,
    boolean declared) {

  /** A fork of JUnit Platform tests. */
  public static PlannedFork of(Variant variant, List<Target> targets, Set<String> together) {
    return new PlannedFork(variant, targets, Workload.TESTS, together, false, false);
  }

  /** A fork whose tests need not stay together. */
  public static PlannedFork of(Variant variant, List<Target> targets, Workload workload) {
    return new PlannedFork(variant, targets, workload, Set.of(), false, false);
  }

  /** False for a GoogleTest binary, and for a program that is a command of its own. */
  public boolean isJvm() {
    return workload instanceof Workload.Standalone own
        ? own.program().mainClass() != null
        : !(workload instanceof Workload.GoogleTest || workload instanceof Workload.CTestCommand);
  }

  public boolean isProgram() {
    return workload instanceof Workload.Standalone || workload instanceof Workload.CTestCommand;
  }

  /** Whether it is a group of processes. */
  public boolean hasRanks() {
    return variant.settings().needs().ranks() != null;
  }

  /** The whole id of each target, with the indices of an invocation that was asked for alone. */
  public List<String> ids() {
    return targets.stream().map(target -> variant.scope().id(target.asked().id())).toList();
  }

  /** Whether the test with this id is of a class in {@link #together}, or one nested in it. */
  public boolean keepsTogether(TestId id) {
    return !Collections.disjoint(
        together, TestId.classAndEnclosing(TestId.unescape(id.ofItsClass().name())));
  }

  /** The targets that run all it has of one method, given the worker's id of any invocation. */
  public List<Target> series(TestId id) {
    return targets.stream()
        .filter(target -> target.test().parsedId().upTo(0).equals(id.upTo(0)))
        .map(target -> target.within(null))
        .distinct()
        .toList();
  }

  /** The same fork, set up in another way. */
  public PlannedFork in(Variant other) {
    return new PlannedFork(other, targets, workload, together, oneVerdict, declared);
  }

  /** The same fork as another kind of process. */
  PlannedFork as(Workload other) {
    return new PlannedFork(variant, targets, other, together, oneVerdict, declared);
  }

  /** The same fork with other targets. */
  public PlannedFork with(List<Target> others) {
    return new PlannedFork(variant, others, workload, together, oneVerdict, declared);
  }
}
