package dev.isorun.internal.runner.plan;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.runner.config.Isolation;
import dev.isorun.internal.runner.select.LateSelection;
import dev.isorun.internal.runner.support.Digest;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * All that a run is to do.
 *
 * @param broken the classes that failed before they could be given a fork
 * @param hash of the ids in each fork, taken before any sharding
 */
public record Plan(
    List<PlannedFork> forks,
    List<Broken> broken,
    String hash,
    LateSelection late,
    Dependencies dependencies) {
  static final int MOST_TESTS = 1_000_000;

  /** A class whose discovery failed. */
  public record Broken(Variant variant, TestInfo test, Verdict verdict) {}

  public static Plan of(List<PlannedFork> forks, List<Broken> broken) {
    return of(forks, broken, LateSelection.ALL, Dependencies.NONE);
  }

  static Plan of(
      List<PlannedFork> forks, List<Broken> broken, LateSelection late, Dependencies dependencies) {
    Digest digest = new Digest();
    forks.forEach(fork -> digest.addAll(fork.ids()));
    broken.forEach(entry -> digest.add(entry.variant().scope().id(entry.test().id())));
    return new Plan(List.copyOf(forks), List.copyOf(broken), digest.hex(), late, dependencies);
  }

  /** Refuses a plan that no machine would finish. */
  public static void checkSize(long tests) {
    if (tests > MOST_TESTS) {
      throw new UsageException(
          "the plan has over 1,000,000 tests: narrow it with --test, --config or --pairwise");
    }
  }

  public int tests() {
    return broken.size() + forks.stream().mapToInt(fork -> fork.targets().size()).sum();
  }

  /** The classes that have several forks with one variant. */
  public Set<String> splitClasses() {
    Map<Variant, Set<String>> seen = new IdentityHashMap<>();
    Set<String> split = new HashSet<>();
    for (PlannedFork fork : forks) {
      String className = fork.targets().get(0).scanClass();
      if (!seen.computeIfAbsent(fork.variant(), variant -> new HashSet<>()).add(className)) {
        split.add(className);
      }
    }
    return split;
  }

  /** Each variant that a fork has, once. */
  public Collection<Variant> variants() {
    // By identity, because comparing variants would compare their whole class paths.
    Set<Variant> variants = Collections.newSetFromMap(new IdentityHashMap<>());
    forks.forEach(fork -> variants.add(fork.variant()));
    return variants;
  }

  /** With the classes that ask for no isolation in one fork per module, config and cell. */
  public Plan withSharedForks() {
    List<PlannedFork> result = new ArrayList<>();
    record Kind(Variant variant, Workload workload) {}
    Map<Kind, List<PlannedFork>> shared = new LinkedHashMap<>();
    for (PlannedFork fork : forks) {
      if (!fork.isProgram() && fork.variant().isolation() == Isolation.NONE) {
        shared
            .computeIfAbsent(new Kind(fork.variant(), fork.workload()), kind -> new ArrayList<>())
            .add(fork);
      } else {
        result.add(fork);
      }
    }
    shared.forEach(
        (kind, parts) ->
            result.add(
                PlannedFork.of(
                        kind.variant(),
                        parts.stream().flatMap(part -> part.targets().stream()).toList(),
                        parts.stream()
                            .flatMap(part -> part.together().stream())
                            .collect(Collectors.toSet()))
                    .as(kind.workload())));
    return with(result);
  }

  /** This plan and that of a later part of the build, for looking at rather than running. */
  public Plan followedBy(Plan later) {
    return new Plan(
        Stream.concat(forks.stream(), later.forks.stream()).toList(),
        Stream.concat(broken.stream(), later.broken.stream()).toList(),
        hash,
        late,
        dependencies);
  }

  /** The same plan with other forks. */
  public Plan with(List<PlannedFork> others) {
    return new Plan(others, broken, hash, late, dependencies);
  }
}
