package dev.isorun.internal.runner.plan;

import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.runner.config.Program;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One process of a plan.
 *
 * @param batches run in this order; within one, the engines choose the order
 * @param program when not null, the only target stands for it
 * @param together the classes whose tests must not be parted, on a retry either
 * @param declared whether its test asks for a JVM of its own, and so gets one under any runner
 */
public record PlannedFork(
    Variant variant,
    List<List<Target>> batches,
    @Nullable Program program,
    Set<String> together,
    boolean declared) {

  /** Tests in one batch. */
  public static PlannedFork of(Variant variant, List<Target> targets, Set<String> together) {
    return new PlannedFork(variant, List.of(targets), null, together, false);
  }

  /** False for a program that is a command of its own. */
  public boolean isJvm() {
    return program == null || program.mainClass() != null;
  }

  /** Whether it is a group of processes. */
  public boolean hasRanks() {
    return variant.settings().needs().ranks() != null;
  }

  public List<Target> targets() {
    return batches.size() == 1 ? batches.get(0) : batches.stream().flatMap(List::stream).toList();
  }

  /** The whole id of each target, with the indices of an invocation that was asked for alone. */
  public List<String> ids() {
    return targets().stream().map(target -> variant.scope().id(target.asked().id())).toList();
  }

  /** The same fork, set up in another way. */
  public PlannedFork in(Variant other) {
    return new PlannedFork(other, batches, program, together, declared);
  }

  /** The same fork with other targets, each in the batch that its test was in. */
  public PlannedFork with(List<Target> targets) {
    List<List<Target>> kept = new ArrayList<>();
    for (List<Target> batch : batches) {
      Set<String> ids = batch.stream().map(t -> t.test().id()).collect(Collectors.toSet());
      kept.add(targets.stream().filter(target -> ids.contains(target.test().id())).toList());
    }
    kept.removeIf(List::isEmpty);
    return new PlannedFork(variant, kept, program, together, declared);
  }
}
