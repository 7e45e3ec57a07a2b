package dev.isorun.internal.fork.clone.plan;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Reorders a plan's forks, so that each template is needed for one stretch of the run only. */
public final class StartOrder {
  /** So many JVMs' templates fit into the pool together, each with and without Mockito. */
  private static final int JVMS_AT_ONCE = 3;

  private StartOrder() {}

  /** A group of forks takes the place of its first. */
  public static <T> List<T> of(List<T> forks, Function<T, Optional<ClonePlan>> plans) {
    Function<T, Optional<?>> jvms = fork -> plans.apply(fork).map(plan -> plan.template().jvm());
    boolean manyJvms =
        forks.stream().map(jvms).filter(Optional::isPresent).distinct().count() > JVMS_AT_ONCE;
    return grouped(
        manyJvms ? grouped(forks, jvms) : forks, fork -> plans.apply(fork).map(ClonePlan::setUp));
  }

  private static <T> List<T> grouped(List<T> forks, Function<T, Optional<?>> keys) {
    Map<Object, List<T>> groups = new LinkedHashMap<>();
    for (T fork : forks) {
      Optional<?> key = keys.apply(fork);
      groups
          .computeIfAbsent(key.isPresent() ? key : new Object(), k -> new ArrayList<>())
          .add(fork);
    }
    return groups.values().stream().flatMap(List::stream).toList();
  }
}
