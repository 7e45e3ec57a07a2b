package dev.isorun.internal.runner.order;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.base.ShellWords;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.runner.order.search.Diagnosis;
import dev.isorun.internal.runner.order.search.Result;
import dev.isorun.internal.runner.order.search.Search;
import dev.isorun.internal.runner.order.search.Shrinker;
import dev.isorun.internal.runner.order.state.Prober;
import dev.isorun.internal.runner.order.state.StateFinder;
import dev.isorun.internal.runner.results.Finding;
import dev.isorun.internal.runner.results.Secrets;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a diagnosis into a finding: the state, the files, and the command that reproduces it. */
final class Explainer {
  private final TrialRunner trialRunner;
  private final List<String> reproArgs;
  private final Instant began = Instant.now();

  Explainer(TrialRunner trialRunner, List<String> reproArgs) {
    this.trialRunner = trialRunner;
    this.reproArgs = reproArgs;
  }

  Explanation explain(ForkTrials trials, Diagnosis<Target> diagnosis) {
    Suite suite = trials.suite;
    Finding.Kind kind = requireNonNull(diagnosis.kind());
    List<Finding.State> state = List.of();
    List<String> notes = new ArrayList<>();
    if (suite.inJvm() && (kind == Finding.Kind.VICTIM || kind == Finding.Kind.BRITTLE)) {
      trialRunner.phase("naming the state");
      StateFinder.Found found =
          withProber(
              trials,
              prober ->
                  new StateFinder(
                          prober,
                          diagnosis.culprits(),
                          diagnosis.alone(),
                          trialRunner.width(suite),
                          secrets(suite))
                      .find());
      if (!found.isConfirmed() && !Search.holdsAgain(trials, diagnosis)) {
        return explain(
            trials, new Diagnosis<>(Finding.Kind.FLAKY, diagnosis.alone(), List.of(), false));
      }
      state = found.state();
      notes.addAll(found.notes());
    } else if (kind == Finding.Kind.EXTERNAL) {
      notes.addAll(outsideNotes(suite, trials, diagnosis));
    }
    if (!diagnosis.lasting() && diagnosis.culprits().size() > Shrinker.MOST_NEEDED) {
      notes.add("it takes many tests together, so the search stopped early: fewer may do");
    }
    List<String> ids =
        Stream.concat(diagnosis.culprits().stream(), trials.subject.stream())
            .map(suite::id)
            .toList();
    String test = ids.get(ids.size() - 1);
    List<String> repro = new ArrayList<>(List.of("isorun", "repro", test));
    ids.subList(0, ids.size() - 1).forEach(id -> repro.addAll(List.of("--after", id)));
    repro.addAll(reproArgs);
    Finding finding =
        new Finding(
            kind, test, ids.subList(0, diagnosis.culprits().size()), ShellWords.join(repro), state);
    return new Explanation(finding, diagnosis.alone() == Result.FAIL, notes);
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
    Map<String, @Nullable String> named = new HashMap<>(System.getenv());
    named.putAll(suite.variant().module().systemProperties());
    named.putAll(suite.variant().env());
    return Secrets.of(named, suite.variant().jvmArgs());
  }

  private List<String> outsideNotes(Suite suite, ForkTrials trials, Diagnosis<Target> diagnosis) {
    Path directory = suite.variant().jvm(1).environment().directory();
    List<String> files =
        new ArrayList<>(ChangedFiles.since(began, directory, trialRunner.session().state().path()));
    trials.temporaryFiles().stream()
        .limit(3)
        .forEach(name -> files.add("${java.io.tmpdir}/" + name));
    List<String> notes = new ArrayList<>();
    notes.add(
        "the state is outside the JVM, in a file or a service, so a JVM of its own will not help");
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
