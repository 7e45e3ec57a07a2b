package dev.isorun.internal.runner.order.search;

import dev.isorun.internal.runner.results.Finding;
import java.util.List;
import java.util.Objects;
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
  private static final int LAST_RUNS_ALONE = 2;
  private static final int RUNS_TO_BLAME_HASHES = 10;
  private static final int BYSTANDERS = 4;
  private static final int RUNS_TO_BE_LASTING = 15;
  private static final int FURTHER_PAIRS = 3;

  /** The first sweep runs the subject after each of so many tests, and then once per class. */
  private static final int SWEPT_SINGLY = 300;

  private static final int TRIED_IN_PAIRS = 16;

  private final Trials<T> trials;
  private final int width;
  private Result alone = Result.PASS;

  /** Each run that is repeated to be believed gets other identity hash codes. */
  private int hashes;

  /** Each of the nearest suspects, as an order of its own. */
  private List<List<T>> nearest = List.of();

  /** Null until it has been tried. */
  private @Nullable Boolean breaksItself;

  /** {@code width} is how many trials may run side by side. */
  public Search(Trials<T> trials, int width) {
    this.trials = trials;
    this.width = width;
  }

  /** Runs the subject alone, and in the {@code known} orders, where it is said to go wrong. */
  public Optional<Diagnosis<T>> replay(List<List<T>> known, Suspects<T> suspects) {
    nearest = suspects.nearestFirst().stream().limit(TRIED_IN_PAIRS).map(List::of).toList();
    return unsteadyAlone()
        .map(found -> found.kind() == Finding.Kind.INCIDENTAL ? incidental(List.of()) : found)
        .or(() -> tryOrders("replaying the recorded order", known, 1));
  }

  /** Tries the culprits of other tests, once {@link #replay} has run. */
  public Optional<Diagnosis<T>> guess(List<List<T>> orders) {
    return tryOrders("trying the culprits of other tests", orders, 1);
  }

  /** The subject's result in a JVM of its own, once {@link #replay} has run. */
  public Result alone() {
    return alone;
  }

  /** Searches the whole suite, once {@link #replay} has found nothing. */
  public Diagnosis<T> searchAll(Suspects<T> suspects) {
    List<List<T>> coarse = trials.sweepsInOneProcess() ? suspects.groups(SWEPT_SINGLY) : List.of();
    List<List<T>> fine = suspects.groups(Integer.MAX_VALUE);
    return sweep(coarse)
        // A value that is cached on first use shows only where the subject has not run yet.
        .or(() -> tryOrders("trying whole orders", suspects.orders(), width))
        .or(() -> fine.equals(coarse) ? Optional.empty() : sweep(fine))
        .or(() -> tryOrders("trying its neighbours one by one", nearest, width))
        .or(this::blameItself)
        .orElseGet(() -> blameless(alone == Result.FAIL ? Finding.Kind.ALWAYS_FAILS : null));
  }

  private boolean breaksItself() {
    if (breaksItself == null) {
      breaksItself = alone == Result.PASS && !trials.itself().isEmpty() && flips(trials.itself());
    }
    return breaksItself;
  }

  /** Tried last: where another test breaks the subject too, that is what a run will show. */
  private Optional<Diagnosis<T>> blameItself() {
    if (!breaksItself()) {
      return Optional.empty();
    }
    return Optional.of(isAsAlone() ? confirm(trials.itself()) : changedAlone(trials.itself()));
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
    return unsteady
        .map(found -> found.kind() == Finding.Kind.INCIDENTAL ? incidental(orders) : found)
        .or(() -> tryOrders("replaying the order", orders, 1))
        .or(this::blameItself)
        .orElseGet(this::flaky);
  }

  /** Whether tests that have nothing to do with the subject, each by itself, do as the culprits. */
  public static <T> boolean holdsForBystanders(
      Trials<T> trials, Diagnosis<T> diagnosis, Suspects<T> suspects) {
    List<T> bystanders = suspects.farthest(BYSTANDERS, diagnosis.culprits());
    if (bystanders.size() < 2 || diagnosis.culprits().equals(trials.itself())) {
      return false;
    }
    trials.phase("trying unrelated tests");
    int exceptions = bystanders.size() == BYSTANDERS ? 1 : 0;
    for (T bystander : bystanders) {
      if (trials.after(List.of(bystander)) == diagnosis.alone() && --exceptions < 0) {
        return false;
      }
    }
    return true;
  }

  /** The kind of a diagnosis, once its culprits have been tried in a JVM of their own. */
  public static <T> Finding.Kind kindFromAnotherJvm(Trials<T> trials, Diagnosis<T> diagnosis) {
    trials.phase("running the culprits in another JVM");
    BooleanSupplier flips =
        () -> trials.apart(diagnosis.culprits()) == diagnosis.alone().opposite();
    if (!flips.getAsBoolean()) {
      return Objects.requireNonNull(diagnosis.kind());
    }
    return always(
            CONFIRMATIONS,
            () -> flips.getAsBoolean() && trials.after(List.of()) != diagnosis.alone().opposite())
        ? Finding.Kind.EXTERNAL
        : Finding.Kind.FLAKY;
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
    return unsteady(List.of(), alone, FIRST_RUNS_ALONE - 1);
  }

  /**
   * Repeats an order that is expected to give one result, and says why if it does not. Pollution
   * does not depend on identity hash codes, while the order of a HashSet of enums does.
   */
  private Optional<Diagnosis<T>> unsteady(List<T> order, Result expected, int times) {
    for (int i = 0; i < times; i++) {
      int other = ++hashes;
      // A subject that is skipped alone may be skipped again, but must not fail.
      Result result = trials.after(order, other);
      if (order.isEmpty() ? result == expected.opposite() : result != expected) {
        trials.phase("varying identity hash codes");
        // The two kinds of run follow no period, which a flaky test might happen to share.
        boolean byHashes =
            IntStream.range(0, RUNS_TO_BLAME_HASHES)
                .allMatch(
                    run ->
                        Integer.bitCount(run) % 2 == 0
                            ? trials.after(order, other) == result
                            : trials.after(order) == expected);
        return Optional.of(byHashes ? blameless(Finding.Kind.INCIDENTAL) : flaky());
      }
    }
    return Optional.empty();
  }

  /** The subject depends on identity hash codes. The first order that shows it is the example. */
  private Diagnosis<T> incidental(List<List<T>> orders) {
    trials.startAsReproDoes();
    alone = trials.after(List.of());
    List<T> example =
        Stream.concat(orders.stream(), nearest.stream())
            .filter(this::flips)
            .findFirst()
            .orElse(List.of());
    return new Diagnosis<>(Finding.Kind.INCIDENTAL, alone, example, false);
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
    if (groups.isEmpty() || breaksItself()) {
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

  /** A subject that is broken by several runs of its own stops each sweep at the same place. */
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
    return confirm(found);
  }

  private Diagnosis<T> confirm(List<T> culprits) {
    trials.phase("confirming");
    Optional<Diagnosis<T>> unsteady =
        unsteady(culprits, alone.opposite(), CONFIRMATIONS)
            .or(() -> unsteady(List.of(), alone, LAST_RUNS_ALONE));
    if (unsteady.isPresent()) {
      return unsteady.get().kind() == Finding.Kind.FLAKY ? flaky() : incidental(List.of(culprits));
    }
    Finding.Kind kind = alone == Result.FAIL ? Finding.Kind.BRITTLE : Finding.Kind.VICTIM;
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
