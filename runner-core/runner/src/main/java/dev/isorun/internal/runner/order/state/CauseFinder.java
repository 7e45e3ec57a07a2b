package dev.isorun.internal.runner.order.state;

import static dev.isorun.internal.worker.state.ProbeProtocol.BEFORE;
import static dev.isorun.internal.worker.state.ProbeProtocol.DUMP;
import static dev.isorun.internal.worker.state.ProbeProtocol.END;
import static dev.isorun.internal.worker.state.ProbeProtocol.FAILED;
import static dev.isorun.internal.worker.state.ProbeProtocol.LIST_CLASSES;
import static dev.isorun.internal.worker.state.ProbeProtocol.LIST_FIELDS;
import static dev.isorun.internal.worker.state.ProbeProtocol.LIST_FILES;
import static dev.isorun.internal.worker.state.ProbeProtocol.LIST_NAMED;
import static dev.isorun.internal.worker.state.ProbeProtocol.MUST_INITIALIZE;
import static dev.isorun.internal.worker.state.ProbeProtocol.NOT_RESTORED;
import static dev.isorun.internal.worker.state.ProbeProtocol.PROBLEM;
import static dev.isorun.internal.worker.state.ProbeProtocol.START;
import static dev.isorun.internal.worker.state.ProbeProtocol.VALUE;

import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.runner.order.search.Shrinker;
import dev.isorun.internal.runner.order.state.Prober.Answer;
import dev.isorun.internal.runner.order.state.Prober.Baseline;
import dev.isorun.internal.runner.results.Finding;
import dev.isorun.internal.runner.results.Secrets;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.state.ProbeProtocol;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the state by which culprits change a test's verdict: it lists what they change, and undoes
 * parts of that just before the test.
 *
 * <p>State that is made on first use has no earlier value to go back to. So the subject first runs
 * once before the culprits, which sets up exactly what it touches. Where that hides the failure, or
 * the subject cannot run twice, only its classes are initialized. Where that hides it too, the
 * culprits do their harm by being first, and a passing JVM is compared with a failing one.
 *
 * <p>Probes run one at a time: side by side they could meet in a file or at a port.
 */
final class CauseFinder {
  private static final int MOST_UNCONFIRMED = 3;

  private final Prober prober;
  private final List<Target> culprits;
  private final Trial alone;
  private final Secrets secrets;
  private final List<Answer> listings = new ArrayList<>();

  /** Keys that some probe could not put back. */
  private final Set<String> notRestored = new HashSet<>();

  /** {@code alone} is how the subject ends without the culprits. */
  CauseFinder(Prober prober, List<Target> culprits, Trial alone, Secrets secrets) {
    this.prober = prober;
    this.culprits = culprits;
    this.alone = alone;
    this.secrets = secrets;
  }

  /** Whether what was the cause for another test is so for this one too. */
  boolean holds(Cause cause) {
    return !cause.changes().isEmpty()
        && undoes(cause.baseline(), cause.changes())
        && isPolluted(prober.run(culprits, cause.baseline(), Prober.job()));
  }

  Cause find() {
    Baseline passing = null;
    if (!culprits.equals(prober.probes().subject())) {
      Answer rehearsed = list(Baseline.REHEARSED, LIST_FIELDS);
      Optional<Cause> cause = narrow(Baseline.REHEARSED, rehearsed, null);
      if (cause.isPresent()) {
        return cause.get();
      }
      passing = rehearsed.trial().isLike(alone) ? Baseline.REHEARSED : null;
    }
    Answer plain = list(Baseline.NONE, LIST_CLASSES, LIST_FILES, ProbeProtocol.LIST_STREAMS);
    Baseline reference = passing;
    return narrow(Baseline.NONE, plain, null).orElseGet(() -> findByClasses(plain, reference));
  }

  private Cause findByClasses(Answer plain, @Nullable Baseline passing) {
    Answer own = prober.run(List.of(), Baseline.NONE, Prober.job().with(LIST_CLASSES, true));
    List<String> used = new ArrayList<>(own.classesAt(END));
    if (used.isEmpty() || plain.classesAt(BEFORE).isEmpty()) {
      String problem =
          Stream.concat(own.all(PROBLEM), plain.all(PROBLEM))
              .map(line -> line.get("text"))
              .findFirst()
              .orElse("the JVM ended too soon");
      return Cause.unconfirmed(List.of(), "the state could not be read: " + problem);
    }
    if (!own.trial().isLike(alone) || !isPolluted(plain)) {
      return Cause.unconfirmed(
          List.of(), "the state is not known: looking at it changes the verdict");
    }
    used.removeAll(new HashSet<>(plain.classesAt(START)));
    List<String> shared =
        used.stream().filter(Set.copyOf(plain.classesAt(BEFORE))::contains).toList();
    Baseline ahead = new Baseline(false, shared);
    Answer listed = list(ahead, LIST_FIELDS, LIST_FILES);
    boolean byFirstUse = listed.trial().isLike(alone);
    return narrow(ahead, listed, passing)
        .or(() -> failedClasses(used))
        .or(this::redefinedClasses)
        .or(() -> byFirstUse ? firstUse(ahead, shared) : Optional.empty())
        .or(
            () ->
                passing == null || byFirstUse
                    ? Optional.empty()
                    : compare(passing, Baseline.NONE, prefixes(shared)))
        .orElseGet(this::unexplained);
  }

  private Answer list(Baseline baseline, String... lists) {
    Message job = Prober.job().with(LIST_NAMED, true);
    for (String list : lists) {
      job.with(list, true);
    }
    Answer answer = prober.run(culprits, baseline, job);
    if (isPolluted(answer)) {
      listings.add(answer);
    }
    return answer;
  }

  private boolean isPolluted(Answer answer) {
    return answer.trial().result() == alone.result().opposite();
  }

  /** {@code passing} is a baseline, if one is known, with which the culprits do no harm. */
  private Optional<Cause> narrow(Baseline baseline, Answer listed, @Nullable Baseline passing) {
    List<Change> needed = isPolluted(listed) ? narrow(baseline, listed.changes()) : List.of();
    if (needed.isEmpty()) {
      return Optional.empty();
    }
    Optional<Cause> inside =
        needed.size() == 1 && needed.get(0).isToObject()
            ? narrowInside(needed.get(0), baseline, passing)
            : Optional.empty();
    return inside.or(() -> Optional.of(Cause.of(baseline, needed)));
  }

  private List<Change> narrow(Baseline baseline, List<Change> changes) {
    List<Target> subject = prober.probes().subject();
    return new ChangeNarrower(subject.get(0).scanClass(), some -> undoes(baseline, some))
        .narrow(changes);
  }

  private boolean undoes(Baseline baseline, List<Change> changes) {
    Message job = Prober.job();
    changes.forEach(change -> change.addTo(job));
    Answer answer = prober.run(culprits, baseline, job);
    answer.all(NOT_RESTORED).forEach(line -> notRestored.add(line.get("key")));
    return answer.trial().isLike(alone);
  }

  /** Of an object that was replaced, or that the culprits made, only a part may matter. */
  private Optional<Cause> narrowInside(
      Change whole, Baseline baseline, @Nullable Baseline passing) {
    List<String> keys = List.of(whole.key());
    if (whole.after().equals("another " + whole.before())) {
      Answer both = prober.run(culprits, baseline, Prober.job().withAll(DUMP, keys));
      return confirm(baseline, Change.between(both.at(START, VALUE), both.at(BEFORE, VALUE), true));
    }
    return passing == null ? Optional.empty() : compare(passing, baseline, keys);
  }

  private Optional<Cause> compare(Baseline passing, Baseline failing, List<String> keys) {
    return confirm(failing, differences(passing, failing, keys));
  }

  private List<Change> differences(Baseline passing, Baseline failing, List<String> keys) {
    return Change.between(
        prober.run(culprits, passing, Prober.job().withAll(DUMP, keys)).at(BEFORE, VALUE),
        prober.run(culprits, failing, Prober.job().withAll(DUMP, keys)).at(BEFORE, VALUE),
        false);
  }

  private Optional<Cause> confirm(Baseline baseline, List<Change> changes) {
    List<Change> needed = narrow(baseline, changes);
    return needed.isEmpty() ? Optional.empty() : Optional.of(Cause.of(baseline, needed));
  }

  private static List<String> prefixes(List<String> classes) {
    return classes.stream().map(name -> name + ".").toList();
  }

  /** Tried late, because mocking libraries redefine many classes and do no harm by it. */
  private Optional<Cause> redefinedClasses() {
    Message job = Prober.job().with(ProbeProtocol.LIST_REDEFINED, true);
    return narrow(Baseline.NONE, prober.run(culprits, Baseline.NONE, job), null);
  }

  private Optional<Cause> failedClasses(List<String> used) {
    List<String> failed =
        prober
            .run(culprits, Baseline.NONE, Prober.job().withAll(MUST_INITIALIZE, used))
            .names(FAILED);
    if (failed.isEmpty()) {
      return Optional.empty();
    }
    List<Finding.State> state =
        failed.stream()
            .limit(MOST_UNCONFIRMED)
            .map(name -> ofClass(name, "initializer failed", Finding.Confirmation.NOT_RESTORABLE))
            .toList();
    return Optional.of(
        Cause.unconfirmed(
            state,
            "a JVM never runs a failed initializer again"
                + (initializing(failed)
                    ? "; initializing the class first makes the test pass"
                    : "")));
  }

  private boolean initializing(List<String> classes) {
    return undoes(new Baseline(false, classes), List.of());
  }

  /** The culprits are the first to use some class, and leave it with other values. */
  private Optional<Cause> firstUse(Baseline ahead, List<String> classes) {
    List<Change> differences = differences(ahead, Baseline.NONE, prefixes(classes));
    return confirm(Baseline.NONE, differences).or(() -> classThatMatters(classes, differences));
  }

  private Optional<Cause> classThatMatters(List<String> classes, List<Change> differences) {
    List<String> differing =
        differences.stream().map(change -> change.place().get("owner")).distinct().toList();
    List<String> enough = !differing.isEmpty() && initializing(differing) ? differing : classes;
    if (enough.isEmpty()) {
      return Optional.empty();
    }
    List<String> needed = Shrinker.shrink(enough, 1, this::initializing);
    List<Change> own =
        differences.stream()
            .filter(change -> needed.contains(change.place().get("owner")))
            .toList();
    if (own.size() == 1 && needed.size() == 1) {
      return Optional.of(Cause.of(Baseline.NONE, own));
    }
    List<Finding.State> state = new ArrayList<>();
    Finding.Confirmation each =
        needed.size() == 1 ? Finding.Confirmation.CONFIRMED : Finding.Confirmation.NO_EFFECT;
    needed.forEach(name -> state.add(ofClass(name, "initialized by the culprit", each)));
    state.addAll(unconfirmed(own.stream()));
    return Optional.of(Cause.unconfirmed(state, "it matters which test first initializes a class"));
  }

  private static Finding.State ofClass(
      String name, String after, Finding.Confirmation confirmation) {
    return new Finding.State(
        "class:" + name, null, "not initialized", after, confirmation, null, null);
  }

  /** Names what could not be put back, and what was closed: reopening takes more than a flag. */
  private Cause unexplained() {
    List<Finding.State> state =
        unconfirmed(
            listings.stream()
                .flatMap(answer -> answer.changes().stream())
                .filter(change -> change.origin() != ProbeProtocol.Origin.JDK)
                .filter(
                    change ->
                        notRestored.contains(change.key())
                            || change
                                .key()
                                .matches(
                                    "(?i).*\\.(is)?(closed|open|stopped|shutdown|running)(\\.value)?")));
    return Cause.unconfirmed(
        state,
        state.isEmpty()
            ? "the state was not found: undoing the changes that could be seen had no effect"
            : "not confirmed: undoing it is not possible from outside the code that owns it");
  }

  private List<Finding.State> unconfirmed(Stream<Change> changes) {
    return changes
        .map(change -> change.describe(Finding.Confirmation.NOT_RESTORABLE, null, secrets))
        .distinct()
        .limit(MOST_UNCONFIRMED)
        .toList();
  }
}
