package dev.isorun.internal.runner.schedule;

import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.runner.plan.Variant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds out whether a class's tear-down failed because the class was split. Discovery keeps a class
 * whole if it can see a check there, but a tear-down can also just trip over what is missing.
 *
 * <p>Such failures are held back until the plan's forks have run. Then the class runs once whole,
 * and the part runs once more. They are dropped only if the tear-down passes after the whole and
 * fails again after the part: a pass alone would hide a flaky one. Thread-safe.
 */
final class TearDownCheck {
  /** Failures that a fork has held back. */
  interface Held {
    /** Records them, and returns their retries. */
    List<Job> release();

    /** Leaves the tests passed, with a word on why. */
    void drop();
  }

  private record Key(Variant variant, String className) {
    static Key of(PlannedFork fork) {
      return new Key(fork.variant(), fork.targets().get(0).scanClass());
    }
  }

  private static final class Doubt {
    final Job part;
    final Job whole;
    final List<Held> held = new ArrayList<>();
    boolean partFailedAgain;
    boolean wholePassed;

    Doubt(PlannedFork part, List<Target> all) {
      this.part = trial(part);
      this.whole = trial(part.with(all));
    }

    private static Job trial(PlannedFork fork) {
      return new Job(fork, Job.Goal.TRY_TEAR_DOWN, fork.variant().retries(), Set.of());
    }
  }

  private final Plan plan;
  private final Set<String> splitClasses;
  private final Map<Key, Doubt> doubts = new LinkedHashMap<>();

  /** For each class that has been tried, whether the split was the cause. */
  private final Map<Key, Boolean> causedBySplit = new HashMap<>();

  TearDownCheck(Plan plan) {
    this.plan = plan;
    this.splitClasses = plan.splitClasses();
  }

  /** Whether the fork's class has other forks too. */
  boolean isSplit(PlannedFork fork) {
    Key key = Key.of(fork);
    // A fork may have taken over all the others.
    return splitClasses.contains(key.className()) && !fork.targets().containsAll(targetsOf(key));
  }

  synchronized void hold(PlannedFork part, Held failures) {
    doubts.computeIfAbsent(Key.of(part), key -> new Doubt(part, targetsOf(key))).held.add(failures);
  }

  private List<Target> targetsOf(Key key) {
    return plan.forks().stream()
        .filter(fork -> Key.of(fork).equals(key))
        .flatMap(fork -> fork.targets().stream())
        .toList();
  }

  /** Two forks for each class that is in doubt and has not been tried. */
  synchronized List<Job> trials() {
    List<Job> jobs = new ArrayList<>();
    doubts.forEach(
        (key, doubt) -> {
          if (!causedBySplit.containsKey(key)) {
            jobs.addAll(List.of(doubt.whole, doubt.part));
          }
        });
    return jobs;
  }

  /** Notes how the tear-down went in a trial that ran to its end. */
  synchronized void tried(Job trial, boolean passed) {
    for (Doubt doubt : doubts.values()) {
      doubt.wholePassed |= passed && trial.equals(doubt.whole);
      doubt.partFailedAgain |= !passed && trial.equals(doubt.part);
    }
  }

  /** Releases or drops all that is held, and returns the retries that follow from it. */
  synchronized List<Job> settle() {
    List<Job> retries = new ArrayList<>();
    doubts.forEach(
        (key, doubt) -> {
          if (causedBySplit.computeIfAbsent(key, k -> doubt.wholePassed && doubt.partFailedAgain)) {
            doubt.held.forEach(Held::drop);
          } else {
            doubt.held.forEach(held -> retries.addAll(held.release()));
          }
        });
    doubts.clear();
    return retries;
  }
}
