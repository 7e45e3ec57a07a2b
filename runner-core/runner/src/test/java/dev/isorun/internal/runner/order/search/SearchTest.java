package dev.isorun.internal.runner.order.search;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.runner.results.Finding.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SearchTest {
  private final Random random = new Random(5);

  private Suspects<Integer> suite(int tests) {
    return World.suite(tests, 1 + random.nextInt(40), random.nextInt(tests + 1));
  }

  private Diagnosis<Integer> bisect(int tests, Predicate<List<Integer>> fails) {
    return bisect(new Search<>(new World(fails), 1), List.of(), suite(tests));
  }

  private static int log2(int number) {
    return 32 - Integer.numberOfLeadingZeros(number - 1);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 50, 400, 4000})
  void onePolluterAnywhereCostsLogarithmicallyManyForks(int tests) {
    for (int round = 0; round < 30; round++) {
      int polluter = random.nextInt(tests);
      World world = new World(ran -> ran.contains(polluter));
      // With a known order, no sweep helps, and all is left to the halving.
      List<List<Integer>> known =
          round % 2 == 0 ? List.of() : List.of(IntStream.range(0, tests).boxed().toList());

      Diagnosis<Integer> found = bisect(new Search<>(world, 1 + round % 3), known, suite(tests));

      assertThat(found)
          .isEqualTo(new Diagnosis<>(Kind.VICTIM, Result.PASS, List.of(polluter), false));
      assertThat(world.forks.get()).isLessThanOrEqualTo(16 + 2 * log2(tests));
    }
  }

  @Test
  void testsThatOnlyPolluteTogetherAreFoundAndNoOthers() {
    for (int round = 0; round < 100; round++) {
      int tests = 4 + random.nextInt(500);
      List<Integer> gang = random.ints(0, tests).distinct().limit(2 + round % 3).boxed().toList();

      assertThat(bisect(tests, ran -> ran.containsAll(gang)).culprits())
          .containsExactlyInAnyOrderElementsOf(gang);
    }
  }

  @Test
  void aPolluterIsFoundEvenWhenEveryOtherTestCleansUp() {
    for (int round = 0; round < 50; round++) {
      int tests = 1 + random.nextInt(1000);
      int polluter = random.nextInt(tests);

      Diagnosis<Integer> found =
          bisect(tests, ran -> !ran.isEmpty() && ran.get(ran.size() - 1) == polluter);

      assertThat(found.culprits()).containsExactly(polluter);
    }
  }

  @Test
  void aPolluterThatHasToComeBeforeTheSubjectsFirstRunIsFound() {
    for (int round = 0; round < 50; round++) {
      int polluter = random.nextInt(200);

      Diagnosis<Integer> found =
          bisect(
              200,
              ran -> ran.stream().takeWhile(t -> t != World.SUBJECT).anyMatch(t -> t == polluter));

      assertThat(found.culprits()).containsExactly(polluter);
    }
  }

  @Test
  void aFailureThatNeedsHundredsOfTestsDoesNotCostAForkForEach() {
    World world = new World(ran -> ran.size() >= 1000);

    Diagnosis<Integer> found = bisect(new Search<>(world, 1), List.of(), suite(4000));

    assertThat(found.culprits()).hasSizeBetween(1000, 4000);
    assertThat(world.forks.get()).isLessThan(200);
  }

  @Test
  void trialsThatBreakEachOtherSideBySideAreNotBelieved() {
    Thread own = Thread.currentThread();
    World world = new World(ran -> Thread.currentThread() != own);

    assertThat(bisect(new Search<>(world, 2), List.of(), suite(30)).kind()).isNull();
  }

  @Test
  void aBrittleTestGetsItsStateSetter() {
    for (int round = 0; round < 50; round++) {
      int setter = random.nextInt(500);

      assertThat(bisect(500, ran -> !ran.contains(setter)))
          .isEqualTo(new Diagnosis<>(Kind.BRITTLE, Result.FAIL, List.of(setter), false));
    }
  }

  @Test
  void aTestThatCannotRunTwiceInOneJvmIsItsOwnCulpritUnlessThereIsAnother() {
    assertThat(bisect(100, ran -> ran.contains(World.SUBJECT)))
        .isEqualTo(new Diagnosis<>(Kind.VICTIM, Result.PASS, List.of(World.SUBJECT), false));
    assertThat(bisect(100, ran -> ran.contains(World.SUBJECT) || ran.contains(77)).culprits())
        .containsExactly(77);
  }

  @Test
  void aVerdictThatFollowsHashCodesAlmostNeverBlamesABystander() {
    List<Kind> kinds = new ArrayList<>();
    for (int round = 0; round < 1000; round++) {
      Map<List<Object>, Result> verdicts = new HashMap<>();
      World world =
          new World(ran -> false) {
            @Override
            public Result after(List<Integer> before) {
              return after(before, 0);
            }

            @Override
            public Result after(List<Integer> before, int hashes) {
              return verdicts.computeIfAbsent(
                  List.of(before, hashes), key -> random.nextBoolean() ? Result.PASS : Result.FAIL);
            }
          };
      kinds.add(bisect(new Search<>(world, 1), List.of(), suite(30)).kind());
    }
    assertThat(Collections.frequency(kinds, Kind.INCIDENTAL)).isGreaterThan(980);
  }

  @Test
  void bystandersAreToldFromAPolluter() {
    Suspects<Integer> suite = World.suite(30, 3, 0);
    Diagnosis<Integer> found = new Diagnosis<>(Kind.VICTIM, Result.PASS, List.of(29), false);
    assertThat(Search.holdsForBystanders(new World(ran -> !ran.isEmpty()), found, suite)).isTrue();
    assertThat(Search.holdsForBystanders(new World(ran -> ran.contains(29)), found, suite))
        .isFalse();
  }

  @Test
  void steadyTestsBlameNoOne() {
    assertThat(bisect(100, ran -> true))
        .isEqualTo(new Diagnosis<>(Kind.ALWAYS_FAILS, Result.FAIL, List.of(), false));
    assertThat(bisect(100, ran -> false).kind()).isNull();
  }

  @Test
  void aFailureThatIsSeenOnceAtAnyPointIsFlaky() {
    AtomicInteger total = new AtomicInteger();
    Suspects<Integer> suite = suite(20);
    bisect(new Search<>(new World(ran -> total.incrementAndGet() < 0), 1), List.of(), suite);

    for (int i = 1; i <= total.get(); i++) {
      int unlucky = i;
      AtomicInteger runs = new AtomicInteger();
      World world = new World(ran -> runs.incrementAndGet() == unlucky);

      assertThat(bisect(new Search<>(world, 1), List.of(), suite).kind())
          .as("when run %d fails", unlucky)
          .isEqualTo(Kind.FLAKY);
    }
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.1, 0.3, 0.5, 0.7, 0.9})
  void aTestThatFailsAtRandomAlmostNeverBlamesAnother(double chance) {
    int atFirst = 0;
    int inTheEnd = 0;
    for (int round = 0; round < 5000; round++) {
      World world = new World(ran -> random.nextDouble() < chance);
      Diagnosis<Integer> found = bisect(new Search<>(world, 1), List.of(), suite(30));
      if (!found.culprits().isEmpty() && found.kind() != Kind.INCIDENTAL) {
        Kind kind = found.lasting() ? Kind.EXTERNAL : Search.kindFromAnotherJvm(world, found);
        if (kind == Kind.FLAKY) {
          continue;
        }
        atFirst++;
        inTheEnd += kind == Kind.EXTERNAL || Search.holdsAgain(world, found) ? 1 : 0;
      }
    }
    assertThat(atFirst).isLessThan(5000 / 200);
    assertThat(inTheEnd).isLessThan(5000 / 1000);
  }

  @Test
  void aChangeThatOutlivesTheJvmIsExternal() {
    Set<Integer> everRan = new HashSet<>();

    Diagnosis<Integer> found =
        bisect(
            100,
            ran -> {
              everRan.addAll(ran);
              return everRan.contains(42);
            });

    assertThat(found).isEqualTo(new Diagnosis<>(Kind.EXTERNAL, Result.PASS, List.of(42), true));
  }

  @Test
  void shrinkingLeavesNoSpareItemWhateverTheEffect() {
    for (int round = 0; round < 500; round++) {
      List<Integer> all =
          IntStream.range(0, 1 + random.nextInt(Shrinker.MOST_NEEDED)).boxed().toList();
      long salt = random.nextLong();
      Predicate<List<Integer>> effect =
          some ->
              some.equals(all)
                  || (!some.isEmpty() && new Random(salt * some.hashCode()).nextInt(4) == 0);

      List<Integer> found = Shrinker.shrink(all, 1, effect);

      assertThat(found).isSorted();
      assertThat(effect.test(found)).isTrue();
      for (int gone : found) {
        assertThat(effect.test(found.stream().filter(item -> item != gone).toList())).isFalse();
      }
    }
  }

  @Test
  void anAuditsOrdersKeepClassesTogetherAndRepeatWithTheirSeed() {
    List<List<Integer>> classes =
        IntStream.range(0, 6)
            .mapToObj(c -> IntStream.range(10 * c, 10 * c + 5).boxed().toList())
            .toList();
    Predicate<List<Integer>> ordered = tests -> tests.contains(20);

    List<Orders.Named<Integer>> orders = Orders.of(classes, ordered, 20, 7);

    assertThat(orders)
        .hasSize(22)
        .isEqualTo(Orders.of(classes, ordered, 20, 7))
        .isNotEqualTo(Orders.of(classes, ordered, 20, 8));
    assertThat(orders.get(0).tests()).isSorted();
    assertThat(orders.get(1).tests()).startsWith(54, 53).endsWith(1, 0);
    for (Orders.Named<Integer> order : orders) {
      List<Integer> tests = order.tests();
      assertThat(tests).hasSize(30).doesNotHaveDuplicates().containsSequence(20, 21, 22, 23, 24);
      IntStream.range(0, 30)
          .forEach(i -> assertThat(tests.get(i) / 10).isEqualTo(tests.get(i - i % 5) / 10));
    }
  }

  private static Diagnosis<Integer> bisect(
      Search<Integer> search, List<List<Integer>> known, Suspects<Integer> suspects) {
    return search.replay(known, suspects).orElseGet(() -> search.searchAll(suspects));
  }
}
