package dev.isorun.internal.runner.plan;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which forks of a plan wait for which. Only CTest's tests do, each of them a fork by itself. */
public final class Dependencies {
  public static final Dependencies NONE = new Dependencies(List.of());

  /**
   * One such fork. The others are named by their ids, and are of the same config and cell.
   *
   * @param chain shared by all that are tied together, in any config and cell
   * @param isStage whether it prepares for others or tidies up after them
   * @param after the forks that end before it starts
   * @param setUps those of them that must not fail
   * @param needs the forks that have to run, before or after it, if it does
   */
  public record Step(
      PlannedFork fork,
      int chain,
      boolean isStage,
      List<String> after,
      List<String> setUps,
      List<String> needs) {
    public String id() {
      return idOf(fork);
    }

    public boolean setsUp() {
      return fork.workload() instanceof Workload.CTestCommand command
          && !command.test().ties().setsUp().isEmpty();
    }

    public boolean cleansUp() {
      return fork.workload() instanceof Workload.CTestCommand command
          && !command.test().ties().cleansUp().isEmpty();
    }
  }

  /** What has to run around some tests that run by themselves, each list in its order. */
  public record Around(List<Step> before, List<Step> after) {
    public boolean isEmpty() {
      return before.isEmpty() && after.isEmpty();
    }
  }

  private final Map<String, Step> steps = new LinkedHashMap<>();

  /** Each step has to follow those that it waits for. */
  public Dependencies(List<Step> ordered) {
    ordered.forEach(step -> steps.put(step.id(), step));
  }

  private static String idOf(PlannedFork fork) {
    return fork.variant().scope().id(fork.targets().get(0).test().id());
  }

  /** Null for a fork that is tied to no other. */
  public @Nullable Step of(PlannedFork fork) {
    return steps.isEmpty() ? null : steps.get(idOf(fork));
  }

  /** For the tests with these whole ids. */
  public Around around(Collection<String> ids) {
    List<String> own = ids.stream().filter(steps::containsKey).toList();
    Set<String> needed = CTestGraph.reachable(own, id -> step(id).needs());
    Set<String> earlier =
        CTestGraph.reachable(
            own.stream().flatMap(id -> step(id).after().stream()).filter(needed::contains).toList(),
            id -> step(id).after().stream().filter(needed::contains).toList());
    own.forEach(needed::remove);
    needed.removeAll(earlier);
    return new Around(inOrder(earlier), inOrder(needed));
  }

  private Step step(String id) {
    return requireNonNull(steps.get(id));
  }

  /** The steps with these ids, each after those that it waits for. */
  public List<Step> inOrder(Set<String> ids) {
    return steps.keySet().stream().filter(ids::contains).map(this::step).toList();
  }
}
