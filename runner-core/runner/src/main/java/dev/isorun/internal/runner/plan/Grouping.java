package dev.isorun.internal.runner.plan;

import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.model.InvocationRange;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.runner.config.Isolation;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.discovery.ScannedClass.Cohesion;
import dev.isorun.internal.worker.protocol.Protocol;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Gathers tests into forks by their isolation, keeping the order in which they were added. */
final class Grouping {
  private record Key(Variant variant, String unit) {}

  private record Group(
      List<Target> targets, Set<String> together, boolean oneVerdict, boolean declared) {}

  private static final String IDLE = "the idle tests of ";

  private final Map<Key, Group> groups = new LinkedHashMap<>();
  private int tests;

  /**
   * Adds a test, or one invocation of it. Tests with no isolation are still kept apart by class, so
   * that they can be sharded.
   */
  void add(Variant variant, Target target, Cohesion cohesion) {
    add(variant, target, cohesion, false);
  }

  /** Adds a test that asks for a JVM of its own. */
  void addDeclared(Variant variant, Target target) {
    add(variant.alone(), target, Cohesion.NONE, true);
  }

  /** Adds a test that is switched off. Those of one class share a fork, since none of them runs. */
  void addIdle(Variant variant, Target target) {
    if (isByClass(variant)
        || variant.settings().get(Option.SHARE_SETUP, false)
        || mayWakeIdleTests(variant.jvmForAnySlot())) {
      add(variant, target, Cohesion.NONE);
    } else {
      addTo(new Key(variant, IDLE + target.scanClass()), target, Cohesion.NONE, false);
    }
  }

  /**
   * Asked for each cell and override, which discovery does not see. A wrapper or a file of options
   * could set anything.
   */
  private static boolean mayWakeIdleTests(Jvm jvm) {
    return Protocol.WAKE_IDLE_TESTS.stream().anyMatch(jvm.toString()::contains)
        || !jvm.wrapper().isEmpty()
        || jvm.options().stream().anyMatch(option -> option.matches("(@|-XX:VMOptionsFile=).*"));
  }

  private static boolean isByClass(Variant variant) {
    return variant.isolation() == Isolation.CLASS || variant.isolation() == Isolation.NONE;
  }

  private void add(Variant variant, Target target, Cohesion cohesion, boolean declared) {
    boolean byClass = isByClass(variant);
    boolean together =
        cohesion != Cohesion.NONE && (byClass || variant.settings().find(Option.ISOLATION) == null);
    String unit;
    if (byClass || together) {
      unit = target.scanClass();
    } else if (variant.isolation() == Isolation.METHOD) {
      unit = target.test().parsedId().upTo(0).toString();
    } else {
      unit = Integer.toString(tests);
      if (target.range() == null && target.isDivisible()) {
        target = target.within(InvocationRange.ONE_BY_ONE);
      }
    }
    addTo(new Key(variant, unit), target, together ? cohesion : Cohesion.NONE, declared);
  }

  private void addTo(Key key, Target target, Cohesion upheld, boolean declared) {
    Plan.checkSize(++tests);
    Set<String> kept =
        upheld == Cohesion.NONE || upheld == Cohesion.CHECKED_AS_WHOLE
            ? Set.of()
            : Set.of(target.scanClass());
    groups
        .computeIfAbsent(
            key,
            first -> new Group(new ArrayList<>(1), kept, upheld == Cohesion.ONE_VERDICT, declared))
        .targets()
        .add(target);
  }

  List<PlannedFork> forks() {
    List<PlannedFork> forks = new ArrayList<>();
    groups.forEach(
        (key, group) ->
            forks.add(
                new PlannedFork(
                    key.variant(),
                    List.copyOf(group.targets()),
                    Workload.TESTS,
                    group.together(),
                    group.oneVerdict(),
                    group.declared())));
    return forks;
  }
}
