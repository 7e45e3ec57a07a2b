package dev.isorun.internal.runner.order;

import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.runner.order.search.Result;
import dev.isorun.internal.runner.order.state.Trial;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * What each test of a suite does in isolation, which an audit compares its orders with.
 * Thread-safe.
 */
final class IsolatedResults {
  private final TrialRunner trialRunner;
  private final Suite suite;

  /** A test that has only run with its class so far has the tests that came before it there. */
  private final Map<Target, Observation> known = new ConcurrentHashMap<>();

  /** The tests that had another result when they ran a second time in their own JVM. */
  private final Set<Target> unrepeatable = ConcurrentHashMap.newKeySet();

  IsolatedResults(TrialRunner trialRunner, Suite suite) {
    this.trialRunner = trialRunner;
    this.suite = suite;
  }

  /** Runs a test or a class. A single test runs twice, which costs little beside its JVM. */
  void run(List<Target> tests) {
    if (tests.size() == 1 && suite.inJvm()) {
      Target test = tests.get(0);
      List<Result> results =
          trialRunner.run(suite, List.of(test, test)).runsOf(test).stream()
              .map(Trial::result)
              .toList();
      if (results.size() == 2 && results.get(0) == results.get(1)) {
        known.put(test, new Observation(test, results.get(0), List.of()));
        return;
      }
      unrepeatable.add(test);
    }
    runOnce(tests);
  }

  void runOnce(List<Target> tests) {
    trialRunner.runAll(suite, tests, seen -> known.put(seen.test(), seen));
  }

  /**
   * Runs a test alone, if it has only run after others of its class and need not. Returns what was
   * seen of it there.
   */
  Optional<Observation> confirmAlone(Target test) {
    Observation inClass = known.get(test);
    if (inClass == null || inClass.before().isEmpty() || suite.staysTogether(test)) {
      return Optional.empty();
    }
    known.put(test, new Observation(test, inClass.result(), List.of()));
    runOnce(List.of(test));
    return Optional.of(inClass);
  }

  /** Null if no JVM got to it. */
  @Nullable Result of(Target test) {
    Observation seen = known.get(test);
    return seen == null ? null : seen.result();
  }

  boolean isOpposite(Target test, @Nullable Result result) {
    Result own = of(test);
    return own != null && result == own.opposite();
  }

  /** Whether it passes, and fails when it runs again in the same JVM. */
  boolean breaksItself(Target test) {
    return unrepeatable.contains(test) && of(test) == Result.PASS;
  }
}
