package dev.isorun.internal.runner.discovery;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.model.Locks;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import dev.isorun.internal.worker.protocol.TestId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What discovery found in one class.
 *
 * @param unit the same for classes that have to share a JVM, because their tests depend on each
 *     other
 * @param cohesion whether, and why, its tests belong in one JVM
 * @param stable whether its tests follow from class files alone, whatever the environment
 * @param broken why it could not be loaded or discovered
 */
public record ScannedClass(
    String name,
    String unit,
    List<Found> tests,
    Cohesion cohesion,
    boolean stable,
    @Nullable Verdict broken) {

  /** Why a class stays in one JVM unless the user chooses an isolation. */
  public enum Cohesion {
    /** It does not. */
    NONE,
    /** Its tests are independent, but its runner has a check that needs all of them. */
    CHECKED_AS_WHOLE,
    /** Its tests share state on purpose, so none is retried or reproduced without the others. */
    SHARES_STATE,
    /** Its tests run concurrently or are judged together, so each verdict rests on all of them. */
    ONE_VERDICT;

    static Cohesion of(Message scanned) {
      if (scanned.flag("concurrent")) {
        return ONE_VERDICT;
      }
      if (scanned.flag("together")) {
        return SHARES_STATE;
      }
      return scanned.flag("checkedAsWhole") ? CHECKED_AS_WHOLE : NONE;
    }
  }

  /**
   * A test, and those of the asked-for tag expressions that it matches.
   *
   * @param declarations for {@code DeclaredSettings}; empty unless it uses the test API
   * @param idle whether it is switched off, and nothing is set up for it
   */
  public record Found(
      TestInfo test, Set<String> tagMatches, List<String> declarations, Locks locks, boolean idle) {
    public Found(TestInfo test, Set<String> tagMatches) {
      this(test, tagMatches, List.of(), Locks.NONE, false);
    }
  }

  /**
   * From a class's events: one for each test, then the one that closes it. Leaves out the tests
   * that the build's filters reject.
   *
   * @param named whether {@code --test} names the class, which overrides the build's name patterns
   */
  static ScannedClass of(
      List<Message> events, List<String> tagExpressions, boolean named, CompiledCode code) {
    Message last = events.get(events.size() - 1);
    if (last.type().equals(Protocol.BROKEN)) {
      return broken(last.get("class"), Verdict.fromEvent(Verdict.Kind.FAILED, last));
    }
    List<Found> tests = new ArrayList<>();
    Set<String> ids = new HashSet<>();
    for (Message found : events.subList(0, events.size() - 1)) {
      if (!ids.add(found.get("id"))) {
        // One of them would vanish from the results.
        String message = "two of them have the id " + found.get("id") + "; rename one";
        return broken(last.get("class"), Verdict.of(Verdict.Kind.FAILED, message));
      }
      if (found.flag("excludedByGroups") || (found.flag("excludedByName") && !named)) {
        continue;
      }
      Set<String> matches =
          found.all("tagMatch").stream()
              .map(index -> tagExpressions.get(Integer.parseInt(index)))
              .collect(Collectors.toUnmodifiableSet());
      tests.add(
          new Found(
              TestInfo.of(found), matches, found.all("own"), Locks.of(found), found.flag("idle")));
    }
    ClosingChecks checks = new ClosingChecks(code, last.get("class"));
    boolean withSuite = checks.anyIn(last.all("suiteEnding"));
    boolean judgedTogether = withSuite || checks.anyIn(last.all("ending"));
    return new ScannedClass(
        last.get("class"),
        requireNonNullElse(last.find(withSuite ? "suiteUnit" : "unit"), last.get("class")),
        tests,
        judgedTogether ? Cohesion.ONE_VERDICT : Cohesion.of(last),
        last.flag("stable"),
        null);
  }

  /** The class stands in for its tests, which nobody knows. */
  static ScannedClass broken(String name, Verdict verdict) {
    TestInfo standIn = new TestInfo(TestId.named(name).toString(), null, name, null, name);
    return new ScannedClass(
        name,
        name,
        List.of(new Found(standIn, Set.of())),
        Cohesion.NONE,
        false,
        verdict.prefixed("its tests could not be discovered: "));
  }
}
