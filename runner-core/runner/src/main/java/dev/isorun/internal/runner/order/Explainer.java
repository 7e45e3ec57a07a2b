package dev.isorun.internal.runner.order;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.os.OperatingSystem;
import dev.isorun.internal.runner.order.search.Diagnosis;
import dev.isorun.internal.runner.order.search.Result;
import dev.isorun.internal.runner.order.search.Search;
import dev.isorun.internal.runner.order.search.Shrinker;
import dev.isorun.internal.runner.order.state.Prober;
import dev.isorun.internal.runner.order.state.StateFinder;
import dev.isorun.internal.runner.order.state.Trial;
import dev.isorun.internal.runner.plan.ShownValues;
import dev.isorun.internal.runner.report.SearchEvent;
import dev.isorun.internal.runner.results.Finding;
import dev.isorun.internal.runner.results.Secrets;
import dev.isorun.internal.runner.support.Inherited;
import dev.isorun.internal.worker.protocol.TestId;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a diagnosis into a finding: the state, the cure, and the command that reproduces it. */
final class Explainer {
  private static final int LONGEST_FAILURE = 2000;
  private static final String OUTSIDE =
      "the state is outside the JVM, in a file or a service, so a JVM of its own will not help";

  private final TrialRunner trialRunner;
  private final List<String> reproArgs;
  private final StateFinder stateFinder = new StateFinder();
  private final Instant began = Instant.now();

  Explainer(TrialRunner trialRunner, List<String> reproArgs) {
    this.trialRunner = trialRunner;
    this.reproArgs = reproArgs;
  }

  /** If the command is interrupted meanwhile, the finding has its culprits and no state. */
  SearchEvent.Explained explain(ForkTrials trials, Diagnosis<Target> diagnosis) {
    // Before any further trial replaces it.
    Trial failed = trials.latest(Result.FAIL);
    Finding.Kind kind = requireNonNull(diagnosis.kind());
    StateFinder.Found found = StateFinder.Found.NOTHING;
    if (kind == Finding.Kind.VICTIM || kind == Finding.Kind.BRITTLE) {
      try {
        found = trials.suite.inJvm() ? findState(trials, diagnosis) : found;
        kind = reconsider(trials, diagnosis, found);
      } catch (SetupException e) {
        if (!trialRunner.isInterrupted()) {
          throw e;
        }
        found = noting(List.of("interrupted before the state was named"));
      }
    }
    if (kind == Finding.Kind.FLAKY) {
      found = StateFinder.Found.NOTHING;
    } else if (kind == Finding.Kind.EXTERNAL) {
      found =
          found.isConfirmed()
              ? new StateFinder.Found(
                  found.state(),
                  found.cures(),
                  Stream.concat(found.notes().stream(), Stream.of(OUTSIDE)).toList())
              : noting(outsideNotes(trials, diagnosis));
    } else if (diagnosis.kind() == Finding.Kind.INCIDENTAL) {
      found =
          new StateFinder.Found(
              List.of(),
              List.of(
                  "do not rely on the order of a HashSet or HashMap; use a sorted, linked or enum one"),
              List.of(
                  "its verdict follows identity hash codes, which any earlier code changes. Enums,"
                      + " classes and objects without hashCode() are hashed by them"));
    }
    List<String> notes = new ArrayList<>(found.notes());
    if (!diagnosis.lasting()
        && kind != Finding.Kind.INCIDENTAL
        && diagnosis.culprits().size() > Shrinker.MOST_NEEDED) {
      notes.add("it takes many tests together, so the search stopped early: fewer may do");
    }
    List<String> before =
        kind == Finding.Kind.FLAKY
            ? List.of()
            : diagnosis.culprits().stream().map(trials.suite::id).toList();
    List<String> subject = trials.subject.stream().map(trials.suite::id).toList();
    String test = subject.get(subject.size() - 1);
    Finding finding =
        new Finding(
            kind,
            test,
            kind == Finding.Kind.INCIDENTAL ? List.of() : before,
            repro(
                test,
                Stream.concat(before.stream(), subject.stream().limit(subject.size() - 1))
                    .toList()),
            found.state(),
            failure(failed, trials.suite),
            found.cures(),
            notes);
    return new SearchEvent.Explained(finding, diagnosis.alone() == Result.FAIL);
  }

  /** Explains a test that fails beside another. */
  SearchEvent.Explained explain(Suite suite, Target test, ConcurrentSearch.Conflict conflict) {
    ConcurrentSearch.Partner partner = conflict.partner();
    List<Finding.State> state =
        conflict.resources().stream()
            .map(
                name ->
                    new Finding.State(
                        name,
                        null,
                        null,
                        "in use by the culprit",
                        Finding.Confirmation.NOT_RESTORABLE,
                        null,
                        null))
            .toList();
    String classes =
        Stream.of(test, partner.test())
            .map(one -> "'" + one.scanClass() + "'")
            .distinct()
            .collect(Collectors.joining(", "));
    String resource =
        conflict.resources().stream()
            .findFirst()
            .orElse("shared-by-" + TestId.parse(test.scanClass()).shortened())
            .replaceFirst("^socket:.*:", "port-")
            .replaceFirst("^file:(.*/)?", "")
            .replaceAll("[^\\w.-]", "-");
    String cure =
        "keep them apart in isorun.toml:\n[[override]]\ntest = [%s]\nresources = ['%s']"
            .formatted(classes, resource);
    String repro =
        repro(partner.id(), List.of()) + " & " + repro(suite.id(test), List.of()) + "; wait";
    return new SearchEvent.Explained(
        new Finding(
            Finding.Kind.CONCURRENT,
            suite.id(test),
            List.of(partner.id()),
            repro,
            state,
            failure(conflict.failed(), suite),
            List.of(cure),
            List.of("it depends on timing, so the command below may need a few tries")),
        false);
  }

  private StateFinder.Found findState(ForkTrials trials, Diagnosis<Target> diagnosis) {
    trialRunner.phase("naming the state");
    trials.expectProbesOf(diagnosis.culprits());
    StateFinder.Question question =
        new StateFinder.Question(
            diagnosis.culprits(),
            trials.latest(diagnosis.alone()),
            trials.suite.suspectsFor(trials.watched).nearestFirst().stream()
                .filter(other -> !trials.subject.contains(other) && !trials.fatal().contains(other))
                .toList(),
            trials.suite::shortId,
            secrets(trials.suite));
    return withProber(trials, prober -> stateFinder.find(prober, question));
  }

  /** Culprits are checked once more unless one of their own lines changes confirmed state. */
  private static Finding.Kind reconsider(
      ForkTrials trials, Diagnosis<Target> diagnosis, StateFinder.Found found) {
    Finding.Kind kind =
        found.isInJvm() ? diagnosis.kind() : Search.kindFromAnotherJvm(trials, diagnosis);
    if (kind != diagnosis.kind() || !trials.suite.inJvm()) {
      return requireNonNull(kind);
    }
    if (!found.isConfirmed() && !Search.holdsAgain(trials, diagnosis)) {
      return Finding.Kind.FLAKY;
    }
    boolean isLocated = found.state().stream().anyMatch(state -> state.changedAt() != null);
    return !isLocated
            && Search.holdsForBystanders(
                trials, diagnosis, trials.suite.suspectsFor(trials.watched))
        ? Finding.Kind.INCIDENTAL
        : requireNonNull(diagnosis.kind());
  }

  private static StateFinder.Found noting(List<String> notes) {
    return new StateFinder.Found(List.of(), List.of(), notes);
  }

  private String repro(String test, List<String> before) {
    List<String> words = new ArrayList<>(List.of("isorun", "repro", test));
    before.forEach(id -> words.addAll(List.of("--after", id)));
    words.addAll(reproArgs);
    return OperatingSystem.CURRENT.shell().join(words);
  }

  private static @Nullable String failure(Trial failed, Suite suite) {
    String message = failed.failure() == null ? null : failed.failure().message();
    if (message == null) {
      return null;
    }
    String scrubbed = secrets(suite).scrub(message);
    return scrubbed.codePointCount(0, scrubbed.length()) <= LONGEST_FAILURE
        ? scrubbed
        : scrubbed.substring(0, scrubbed.offsetByCodePoints(0, LONGEST_FAILURE)) + "...";
  }

  <T> T withProber(ForkTrials trials, Function<Prober, T> work) {
    Path directory = trialRunner.scratch();
    try {
      return work.apply(new Prober(trials, directory));
    } finally {
      FileTrees.delete(directory);
    }
  }

  private static Secrets secrets(Suite suite) {
    Map<String, @Nullable String> named = new HashMap<>(Inherited.variables());
    named.putAll(suite.variant().module().systemProperties());
    named.putAll(suite.variant().env());
    return Secrets.of(named, suite.variant().jvmArgs())
        .andQuoted(ShownValues.hidden(suite.variant()));
  }

  private List<String> outsideNotes(ForkTrials trials, Diagnosis<Target> diagnosis) {
    Path directory = trials.jvm().environment().directory();
    List<String> files =
        new ArrayList<>(ChangedFiles.since(began, directory, trialRunner.session().state().path()));
    trials.temporaryFiles().stream()
        .limit(3)
        .forEach(name -> files.add("${java.io.tmpdir}/" + name));
    List<String> notes = new ArrayList<>();
    notes.add(OUTSIDE);
    if (!files.isEmpty()) {
      notes.add("files written meanwhile: " + String.join(", ", files));
    }
    if (diagnosis.lasting()) {
      notes.add(
          "the change is still there: undo it before running the test again"
              + (diagnosis.culprits().size() > 1
                  ? ". It could not be narrowed to fewer tests"
                  : ""));
    }
    return notes;
  }
}
