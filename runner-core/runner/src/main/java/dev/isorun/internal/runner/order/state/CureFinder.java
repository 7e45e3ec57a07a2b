package dev.isorun.internal.runner.order.state;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.code.ClassIndex;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.runner.order.search.Result;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.state.ProbeProtocol;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Looks for code that already puts the state back: a method to call, or a test that cleans up. */
final class CureFinder {

  private static final int MOST_TESTS = 200;

  /** A sweep can be wrong, as when the culprit only pollutes the first time that it runs. */
  private static final int MOST_SWEEPS = 2;

  private final Prober prober;
  private final ClassIndex classes;
  private final List<Target> culprits;
  private final Cause cause;
  private final Change change;

  CureFinder(Prober prober, ClassIndex classes, List<Target> culprits, Cause cause) {
    this.prober = prober;
    this.classes = classes;
    this.culprits = culprits;
    this.cause = cause;
    this.change = cause.changes().get(0);
  }

  /** Asks a probe for the methods that may reset the first change. */
  Message methodsJob() {
    List<String> helpers =
        classes.inDirectories().stream()
            .filter(name -> classes.mentions(name, change.classes()))
            .toList();
    return Prober.job()
        .with(ProbeProtocol.WATCH, change.key())
        .withAll(ProbeProtocol.HELPER, helpers);
  }

  /**
   * Suggests the first of the methods in the answer to {@link #methodsJob} whose code uses a field
   * on the way to the value. It is not tried, since nothing says what else it does.
   */
  Optional<String> method(Prober.Answer answer) {
    Set<String> fields =
        Set.copyOf(List.of(requireNonNullElse(change.path(), "").split("[^\\w$]+")));
    return answer
        .all(ProbeProtocol.RESETS)
        .flatMap(line -> line.pairs("method").entrySet().stream())
        .filter(method -> !Collections.disjoint(FieldUses.of(method.getValue(), classes), fields))
        .findFirst()
        .map(
            method ->
                method.getKey()
                    + " may put it back, if it is called after the culprit (not tried)");
  }

  /** {@code others} are the suite's tests, nearest first. */
  Optional<String> test(List<Target> others, Function<Target, String> idOf) {
    List<Target> left = ranked(others);
    for (int sweep = 0; sweep < MOST_SWEEPS && !left.isEmpty(); sweep++) {
      int hit = prober.probes().firstCleaner(culprits, left);
      if (hit < 0) {
        break;
      }
      List<Target> cleaner = List.of(left.get(hit));
      Path marked = prober.newDirectory();
      LineMarker.writeMarked(cleaner, classes, marked);
      Message job =
          Prober.job()
              .with(ProbeProtocol.WATCH, change.key())
              .with(ProbeProtocol.MARKED_CLASSES, marked);
      Prober.Answer answer = prober.run(culprits, cleaner, cause.baseline(), job);
      // A test that leaves the state as it is has only hidden the failure in some other way.
      boolean resets = answer.all(ProbeProtocol.CHANGED_AT).anyMatch(line -> line.flag("changed"));
      if (passes(answer) && resets) {
        String line = StateFinder.changedAt(answer);
        return Optional.of(
            idOf.apply(cleaner.get(0))
                + " already resets it"
                + (line == null ? "" : ", at " + line));
      }
      left = left.subList(hit + 1, left.size());
    }
    return Optional.empty();
  }

  private static boolean passes(Prober.Answer answer) {
    return answer.trial().result() == Result.PASS;
  }

  /**
   * Classes that refer to the state come first. They take turns, since a class's set-up or
   * tear-down shows with any one of its tests.
   */
  private List<Target> ranked(List<Target> others) {
    Map<String, Boolean> related = new HashMap<>();
    culprits.forEach(culprit -> related.put(culprit.scanClass(), true));
    Map<String, Integer> counts = new HashMap<>();
    Map<Target, Integer> rank = new LinkedHashMap<>();
    for (Target test : others) {
      if (!culprits.contains(test)) {
        boolean isRelated =
            related.computeIfAbsent(
                test.scanClass(),
                name ->
                    classes.hierarchy(name).stream()
                        .anyMatch(own -> classes.mentions(own, change.classes())));
        int turn = counts.merge(test.scanClass(), 1, Integer::sum);
        boolean soundsRight =
            String.valueOf(test.test().methodName()).matches(ProbeProtocol.RESET_NAMES);
        rank.put(test, (isRelated ? 0 : MOST_TESTS) + (soundsRight ? 0 : turn));
      }
    }
    return rank.entrySet().stream()
        .sorted(Map.Entry.comparingByValue())
        .limit(MOST_TESTS)
        .map(Map.Entry::getKey)
        .toList();
  }
}
