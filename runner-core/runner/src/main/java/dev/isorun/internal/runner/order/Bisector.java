package dev.isorun.internal.runner.order;

import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.runner.order.foreign.ForeignRun;
import dev.isorun.internal.runner.order.foreign.JvmDifferences;
import dev.isorun.internal.runner.order.foreign.RecoveredOrder;
import dev.isorun.internal.runner.order.search.Diagnosis;
import dev.isorun.internal.runner.order.search.Result;
import dev.isorun.internal.runner.order.search.Search;
import dev.isorun.internal.runner.order.search.Suspects;
import dev.isorun.internal.runner.order.state.Prober;
import dev.isorun.internal.runner.report.SearchEvent;
import dev.isorun.internal.runner.repro.PlannedTest;
import dev.isorun.internal.runner.results.Finding;
import dev.isorun.internal.worker.protocol.TestId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** {@code isorun bisect}: explains one test. */
public final class Bisector {
  private static final int USUAL_FORKS = 25;

  private final TrialRunner trialRunner;

  private final Explainer explainer;

  private final List<Suite> suites;
  private final Timeline timeline;

  /** Of the tests that this command has already explained: one polluter often has many victims. */
  private final Set<List<Target>> culpritSets = new LinkedHashSet<>();

  /**
   * @param reproArgs end each {@code isorun repro} command
   * @param suites all that the project has
   * @param timeline of a run in which the tests may have failed
   */
  public Bisector(
      TrialRunner trialRunner, List<String> reproArgs, List<Suite> suites, Timeline timeline) {

    this.trialRunner = trialRunner;

    this.explainer = new Explainer(trialRunner, reproArgs);
    this.suites = suites;
    this.timeline = timeline;
  }

  /** Reports the answer. Empty if the test does not fail in any order. */
  public Optional<Finding> bisect(PlannedTest planned, @Nullable ForeignRun from) {
    Suite suite = Suite.around(planned, suites);
    Target test = planned.target();
    trialRunner.topic(suite.shortId(test));
    trialRunner.expect(suite, USUAL_FORKS);
    ForkTrials trials = new ForkTrials(trialRunner, suite, List.of(test));
    List<List<Target>> known =
        from == null ? lastRun(suite, test) : recover(from, suite, test, trials);
    Suspects<Target> suspects = suite.suspectsFor(test);
    Search<Target> search = new Search<>(trials, trialRunner.width(suite));
    Optional<Diagnosis<Target>> replayed =
        search.replay(known, suspects).or(() -> search.guess(earlierCulprits(suite, test)));
    if (replayed.isEmpty() && search.alone() == Result.PASS && suite.inJvm()) {
      Optional<SearchEvent.Explained> concurrent =
          new ConcurrentSearch(trialRunner, suite, test)
              .find(among(suites, timeline.beside(suite.id(test))))
              .map(conflict -> explainer.explain(suite, test, conflict));
      if (concurrent.isPresent()) {
        trialRunner.report(concurrent.get());
        return concurrent.map(SearchEvent.Explained::finding);
      }
    }
    Diagnosis<Target> diagnosis = replayed.orElseGet(() -> search.searchAll(suspects));
    for (Target fatal : trials.fatal()) {
      trialRunner.report(
          new SearchEvent.Doubted(suite.id(fatal) + " crashed or timed out, and was left out"));
    }
    if (diagnosis.kind() == null) {
      trialRunner.report(
          new SearchEvent.NoCulpritFound(
              suite.id(test), diagnosis.alone() == Result.SKIP, suspects.nearestFirst().size()));
      return Optional.empty();
    }
    SearchEvent.Explained explanation = explainer.explain(trials, diagnosis);
    if (explanation.finding().kind() == Finding.Kind.VICTIM
        && !diagnosis.culprits().contains(test)) {
      culpritSets.add(diagnosis.culprits());
    }
    trialRunner.report(explanation);
    if (from != null && !known.isEmpty() && !known.get(0).containsAll(diagnosis.culprits())) {
      trialRunner.report(
          new SearchEvent.Doubted(
              "the recovered order does not show this here: that run may have failed for another reason"));
    }
    return Optional.of(explanation.finding());
  }

  private List<List<Target>> earlierCulprits(Suite suite, Target test) {
    return culpritSets.stream()
        .filter(culprits -> !culprits.contains(test) && suite.tests().containsAll(culprits))
        .toList();
  }

  /** The order in which it failed in the last run, if it shared a JVM there. */
  private List<List<Target>> lastRun(Suite suite, Target test) {
    List<Target> before =
        among(List.of(suite), timeline.before(suite.id(test))).stream()
            .map(ConcurrentSearch.Partner::test)
            .filter(other -> !other.test().equals(test.test()))
            .toList();
    return before.isEmpty() ? List.of() : List.of(before);
  }

  /** The tests with these ids, or with invocations that have them, each once. */
  private static List<ConcurrentSearch.Partner> among(List<Suite> suites, List<String> ids) {
    if (ids.isEmpty()) {
      return List.of();
    }
    Map<String, ConcurrentSearch.Partner> byId = new HashMap<>();
    for (Suite suite : suites) {
      suite
          .tests()
          .forEach(test -> byId.put(suite.id(test), new ConcurrentSearch.Partner(suite, test)));
    }
    return ids.stream()
        .map(id -> TestId.parse(id).upTo(0).toString())
        .distinct()
        .map(byId::get)
        .filter(Objects::nonNull)
        .toList();
  }

  private List<List<Target>> recover(ForeignRun from, Suite suite, Target test, ForkTrials trials) {
    RecoveredOrder order = RecoveredOrder.of(from, suite.tests(), test, suite::id);
    List<String> lines = new ArrayList<>(order.notes());
    if (!from.properties().isEmpty()) {
      trialRunner.phase("reading this JVM's properties");
      lines.addAll(JvmDifferences.between(from, explainer.withProber(trials, Prober::properties)));
    }
    lines.addAll(from.gaps());
    trialRunner.report(new SearchEvent.OrderRecovered(order.before().size(), lines));
    return order.before().isEmpty() ? List.of() : List.of(order.before());
  }
}
