package dev.isorun.internal.runner.order.search;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Trials on a model of a JVM, whose whole state is the list of tests that have run in it. */
class World implements Trials<Integer> {
  /** Stands in that list for an earlier run of the subject. */
  static final int SUBJECT = -1;

  final AtomicInteger forks = new AtomicInteger();
  private final Predicate<List<Integer>> fails;

  World(Predicate<List<Integer>> fails) {
    this.fails = fails;
  }

  /** Tests from 0, in classes of {@code perClass}, with the subject just before test {@code at}. */
  static Suspects<Integer> suite(int tests, int perClass, int at) {
    return Suspects.of(
        IntStream.range(0, at).boxed().toList(),
        IntStream.range(at, tests).boxed().toList(),
        "p.C" + at / perClass,
        test -> "p.C" + test / perClass);
  }

  private Result verdict(List<Integer> ran) {
    return fails.test(ran) ? Result.FAIL : Result.PASS;
  }

  @Override
  public Result after(List<Integer> before) {
    forks.incrementAndGet();
    return verdict(before);
  }

  @Override
  public Result after(List<Integer> before, int hashes) {
    return after(before);
  }

  @Override
  public List<Integer> itself() {
    return List.of(SUBJECT);
  }

  @Override
  public Result apart(List<Integer> before) {
    forks.incrementAndGet();
    return after(List.of());
  }

  @Override
  public int sweep(List<List<Integer>> groups, Result wanted) {
    forks.incrementAndGet();
    List<Integer> ran = new ArrayList<>();
    for (int i = 0; i < groups.size(); i++) {
      ran.addAll(groups.get(i));
      if (verdict(ran) == wanted) {
        return i;
      }
      ran.add(SUBJECT);
    }
    return -1;
  }
}
