package dev.isorun.internal.runner.order.search;

import dev.isorun.internal.runner.results.Finding;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether one test depends on others, and on which. Trials that have to be believed run
 * one at a time: side by side, they could meet in a file or at a port.
 */
public final class Search<T> {
  /**
   * With these counts, a test that fails at random blames another less than 1 time in 250, before
   * {@link #holdsAgain}.
   */
  private static final int FIRST_RUNS_ALONE = 3;

  private static final int CONFIRMATIONS = 3;
  private static final int RUNS_TO_BE_LASTING = 15;
  private static final int FURTHER_PAIRS = 3;

  /** The first sweep runs the subject after each of so many tests, and then once per class. */
  private static final int SWEPT_SINGLY = 300;

  private static final int TRIED_IN_PAIRS = 16;

  private final Trials<T> trials;
  private final int width;
  private Result alone = Result.PASS;

  /** {@code width} is how many trials may run side by side. */
  public Search(Trials<T> trials, int width) {
    this.trials = trials;
    this.width = width;
  }

  /** Searches the whole suite. {@code known} are orders in which it is said to have gone wrong. */
  public Diagnosis<T> bisect(List<List<T>> known, Suspects<T> suspects) {
    List<T> nearest = suspects.nearestFirst();
    List<List<T>> coarse = trials.sweepsInOneProcess() ? suspects.groups(SWEPT_SINGLY) : List.of();
    List<List<T>> fine = suspects.groups(Integer.MAX_VALUE);
    return unsteadyAlone()
        .or(() -> tryOrders("replaying the recorded order", known, 1))
        .or(() -> sweep(coarse))
        // A value that is cached on first use shows only where the subject has not run yet.
        .or(() -> tryOrders("trying whole orders", suspects.orders(), width))
        .or(() -> fine.equals(coarse) ? Optional.empty() : sweep(fine))
        .or(
            () ->
                tryOrders(
                    "trying its neighbours one by one",
                    fine.subList(0, Math.min(nearest.size(), TRIED_IN_PAIRS)),
                    width))
        .orElseGet(() -> blameless(alone == Result.FAIL ? Finding.Kind.ALWAYS_FAILS : null));
  }

  /**
   * Explains a difference that has been seen.
   *
   * @param isolated the result that it had in a JVM of its own
   * @param orders the last is the one in which it had the opposite; the others are guesses
   */
  public Diagnosis<T> explain(Result isolated, List<List<T>> orders) {
    Optional<Diagnosis<T>> unsteady = unsteadyAlone();
    if (unsteady.isEmpty() && alone != isolated) {
      alone = isolated;
      return isolated == Result.FAIL ? flaky() : changedAlone(List.of());
    }
    return unsteady.or(() -> tryOrders("replaying the order", orders, 1)).orElseGet(this::flaky);
  }

  /** A second opinion on culprits, for when no state bears them out. */
  public static <T> boolean holdsAgain(Trials<T> trials, Diagnosis<T> diagnosis) {
    trials.phase("confirming again");
    return always(
        FURTHER_PAIRS,
        () ->
            trials.after(diagnosis.culprits()) == diagnosis.alone().opposite()
                && trials.after(List.of()) == diagnosis.alone());
  }

  private Optional<Diagnosis<T>> unsteadyAlone() {
    trials.phase("running it alone");
    alone = trials.after(List.of());
    return always(FIRST_RUNS_ALONE - 1, this::isAsAlone) ? Optional.empty() : Optional.of(flaky());
  }

  private Optional<Diagnosis<T>> tryOrders(String purpose, List<List<T>> orders, int atOnce) {
    if (orders.isEmpty()) {
      return Optional.empty();
    }
    trials.phase(purpose);
    int hit = Shrinker.first(orders, atOnce, this::flips);
    if (hit < 0) {
      return Optional.empty();
    }
    List<T> order = orders.get(hit);
    if (!isAsAlone()) {
      return Optional.of(changedAlone(order));
    }
    if (order.size() + atOnce > 2 && !flips(order)) {
      // Halving an order that does not repeat would be long and in vain.
      return atOnce > 1 ? tryOrders(purpose, orders, 1) : Optional.of(flaky());
    }
    return Optional.of(blame(order));
  }

  /** One JVM tries every suspect, and no cleaner can come between a suspect and the subject. */
  private Optional<Diagnosis<T>> sweep(List<List<T>> groups) {
    if (groups.isEmpty()) {
      return Optional.empty();
    }
    trials.phase("running it after each other test");
    int hit = trials.sweep(groups, alone.opposite());
    if (hit < 0) {
      return Optional.empty();
    }
    if (!isAsAlone()) {
      return Optional.of(changedAlone(groups.get(hit)));
    }
    List<T> soFar = groups.subList(0, hit + 1).stream().flatMap(List::stream).toList();
    return Stream.of(groups.get(hit), soFar)
        .distinct()
        .filter(this::flips)
        .findFirst()
        .map(this::blame)
        .or(() -> repeats(groups, hit) ? Optional.empty() : Optional.of(flaky()));
  }

  /** A subject that is broken by its own earlier run stops each sweep at the same place. */
  private boolean repeats(List<List<T>> groups, int hit) {
    return always(2, () -> trials.sweep(groups.subList(0, hit + 1), alone.opposite()) == hit);
  }

  /** It no longer has the result alone that it had at first. */
  private Diagnosis<T> changedAlone(List<T> suspects) {
    trials.phase("running it alone again");
    return always(RUNS_TO_BE_LASTING, () -> flips(List.of()))
        ? new Diagnosis<>(Finding.Kind.EXTERNAL, alone, suspects, true)
        : flaky();
  }

  private Diagnosis<T> blame(List<T> order) {
    if (order.size() > 1) {
      trials.phase("narrowing down " + order.size() + " suspects");
    }
    List<T> found = Shrinker.shrink(order, width, this::flips);
    if (width > 1 && order.size() > 1 && !flips(found)) {
      // Trials that ran side by side may have polluted each other.
      found = Shrinker.shrink(order, 1, this::flips);
    }
    List<T> culprits = found;
    trials.phase("confirming");
    if (!always(CONFIRMATIONS, () -> flips(culprits)) || !isAsAlone()) {
      return flaky();
    }
    Finding.Kind kind = alone == Result.FAIL ? Finding.Kind.BRITTLE : Finding.Kind.VICTIM;
    if (trials.apart(culprits) == alone.opposite()) {
      if (!always(CONFIRMATIONS, () -> trials.apart(culprits) == alone.opposite() && isAsAlone())) {
        return flaky();
      }
      kind = Finding.Kind.EXTERNAL;
    }
    return new Diagnosis<>(kind, alone, culprits, false);
  }

  private boolean flips(List<T> before) {
    return trials.after(before) == alone.opposite();
  }

  private boolean isAsAlone() {
    return !flips(List.of());
  }

  private static boolean always(int times, BooleanSupplier trial) {
    return IntStream.range(0, times).allMatch(i -> trial.getAsBoolean());
  }

  private Diagnosis<T> flaky() {
    return blameless(Finding.Kind.FLAKY);
  }

  private Diagnosis<T> blameless(Finding.@Nullable Kind kind) {
    return new Diagnosis<>(kind, alone, List.of(), false);
  }
}
