package dev.isorun.internal.runner.order.state;

import static dev.isorun.internal.worker.state.ProbeProtocol.ASSIGN;
import static dev.isorun.internal.worker.state.ProbeProtocol.BEFORE;
import static dev.isorun.internal.worker.state.ProbeProtocol.END;
import static dev.isorun.internal.worker.state.ProbeProtocol.INITIALIZE;
import static dev.isorun.internal.worker.state.ProbeProtocol.ONLY_CLASS;
import static dev.isorun.internal.worker.state.ProbeProtocol.REWIND;
import static dev.isorun.internal.worker.state.ProbeProtocol.SNAPSHOT;
import static dev.isorun.internal.worker.state.ProbeProtocol.START;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.runner.order.search.Result;
import dev.isorun.internal.runner.order.search.Shrinker;
import dev.isorun.internal.runner.results.Finding;
import dev.isorun.internal.runner.results.Secrets;
import dev.isorun.internal.runner.support.Parallel;
import dev.isorun.internal.worker.Message;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Names the state by which culprits change a test's verdict.
 *
 * <p>The test must read that state, so only classes that it initializes when it runs alone are
 * looked at. A class that a culprit is the first to use has no value to go back to, so a further
 * JVM initializes those classes ahead of the culprits.
 */
public final class StateFinder {
  private static final int TRIED_SINGLY = 12;
  private static final int MOST_UNCONFIRMED = 5;

  private final Prober prober;
  private final List<Target> culprits;
  private final Result alone;
  private final int width;
  private final Secrets secrets;

  /** Whether initializing the classes ahead is enough to undo what the culprits do. */
  private boolean firstUse;

  /** The state, confirmed first, and anything else that there is to say about it. */
  public record Found(List<Finding.State> state, List<String> notes) {
    static Found nothing(String why) {
      return new Found(List.of(), List.of(why));
    }

    public boolean isConfirmed() {
      return state.stream().anyMatch(one -> one.confirmation() == Finding.Confirmation.CONFIRMED);
    }
  }

  /** {@code alone} is the subject's result without the culprits. */
  public StateFinder(
      Prober prober, List<Target> culprits, Result alone, int width, Secrets secrets) {
    this.prober = prober;
    this.culprits = culprits;
    this.alone = alone;
    this.width = width;
    this.secrets = secrets;
  }

  public Found find() {
    Prober.Answer own = prober.run(List.of(), Prober.job().with(SNAPSHOT, END), false);
    // With no class named, a snapshot would cover all.
    List<String> only = Stream.concat(Stream.of(""), own.end().classes().stream()).toList();
    Prober.Answer polluted =
        prober.run(culprits, Prober.job().with(SNAPSHOT, BEFORE).withAll(ONLY_CLASS, only), false);
    if (own.result() != alone || polluted.result() != alone.opposite()) {
      return Found.nothing("the state is not known: looking at it changes the verdict");
    }
    if (own.end().roots().isEmpty() || polluted.before().roots().isEmpty()) {
      String problem = own.problem() != null ? own.problem() : polluted.problem();
      return Found.nothing(
          "the state could not be read: " + requireNonNullElse(problem, "the JVM ended too soon"));
    }
    Message job =
        Prober.job().with(SNAPSHOT, START).with(SNAPSHOT, BEFORE).withAll(ONLY_CLASS, only);
    Prober.Answer ahead =
        prober.run(culprits, job.withAll(INITIALIZE, polluted.before().classes()), false);
    firstUse = ahead.result() == alone;
    return confirm(
        Candidate.find(own.end(), polluted.before(), ahead.start(), ahead.before()), own.end());
  }

  private Found confirm(List<Candidate> candidates, Snapshot own) {
    List<Candidate> first = candidates.subList(0, Math.min(candidates.size(), TRIED_SINGLY));
    List<Finding.Confirmation> results =
        Parallel.map(first, width, candidate -> tryAlone(candidate, candidates));
    Map<Finding.Confirmation, List<Candidate>> byResult = new HashMap<>();
    for (int i = 0; i < first.size(); i++) {
      byResult.computeIfAbsent(results.get(i), result -> new ArrayList<>()).add(first.get(i));
    }
    List<Candidate> confirmed = byResult.get(Finding.Confirmation.CONFIRMED);
    if (confirmed != null) {
      return new Found(describe(confirmed, Finding.Confirmation.CONFIRMED, own), List.of());
    }
    if (candidates.size() > 1 && undoes(candidates)) {
      List<Candidate> needed = Shrinker.shrink(candidates, width, this::undoes);
      return needed.size() == 1
          ? new Found(describe(needed, tryAlone(needed.get(0), candidates), own), List.of())
          : new Found(
              describe(needed, Finding.Confirmation.NO_EFFECT, own),
              List.of(
                  "restoring these together makes the test "
                      + (alone == Result.FAIL ? "fail" : "pass")));
    }
    List<Candidate> unsure = byResult.getOrDefault(Finding.Confirmation.NOT_RESTORABLE, List.of());
    return new Found(
        describe(
            unsure.stream().limit(MOST_UNCONFIRMED).toList(),
            Finding.Confirmation.NOT_RESTORABLE,
            own),
        List.of(
            firstUse
                ? "no field is confirmed, but it matters which test first initializes a class"
                : "no static field explains it: the state may be native, inside the JDK, or in a thread"));
  }

  private List<Finding.State> describe(
      List<Candidate> candidates, Finding.Confirmation confirmation, Snapshot own) {
    return candidates.stream()
        .map(candidate -> candidate.describe(confirmation, own, secrets))
        .toList();
  }

  private Finding.Confirmation tryAlone(Candidate candidate, List<Candidate> all) {
    Prober.Answer answer = restore(List.of(candidate));
    if (answer.result() != alone) {
      return answer.restored()
          ? Finding.Confirmation.NO_EFFECT
          : Finding.Confirmation.NOT_RESTORABLE;
    }
    String owner = candidate.clean().owner();
    if (!firstUse || owner == null || assigns(candidate)) {
      return Finding.Confirmation.CONFIRMED;
    }
    // Initializing its class ahead has restored the class's other fields too.
    boolean onlyField =
        !candidate.mutated()
            && all.stream()
                .noneMatch(
                    other ->
                        other != candidate
                            && !other.mutated()
                            && owner.equals(other.clean().owner()));
    return onlyField
            || prober.run(culprits, Prober.job().with(INITIALIZE, owner), false).result() != alone
        ? Finding.Confirmation.CONFIRMED
        : Finding.Confirmation.NOT_RESTORABLE;
  }

  private boolean undoes(List<Candidate> candidates) {
    return restore(candidates).result() == alone;
  }

  /** Winding back keeps objects' identities, and is preferred where it changes nothing else. */
  private boolean assigns(Candidate candidate) {
    return candidate.isAssignable() && (firstUse || !candidate.mutated());
  }

  private Prober.Answer restore(List<Candidate> candidates) {
    Message job = Prober.job();
    boolean interpreted = false;
    for (Candidate candidate : candidates) {
      if (!assigns(candidate)) {
        job.with(INITIALIZE, candidate.clean().owner()).with(REWIND, candidate.name());
        continue;
      }
      interpreted |= candidate.clean().isFinal();
      for (String path : candidate.paths()) {
        String code = requireNonNull(candidate.clean().values().get(path)).code();
        job.withAll(ASSIGN, List.of(candidate.name(), path, code));
      }
    }
    return prober.run(culprits, job, interpreted);
  }
}
