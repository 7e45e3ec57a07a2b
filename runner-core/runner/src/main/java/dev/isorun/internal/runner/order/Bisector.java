package dev.isorun.internal.runner.order;

import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.runner.console.Terminal;
import dev.isorun.internal.runner.order.foreign.ForeignRun;
import dev.isorun.internal.runner.order.foreign.JvmDifferences;
import dev.isorun.internal.runner.order.foreign.RecoveredOrder;
import dev.isorun.internal.runner.order.search.Diagnosis;
import dev.isorun.internal.runner.order.search.Result;
import dev.isorun.internal.runner.order.search.Search;
import dev.isorun.internal.runner.order.search.Suspects;
import dev.isorun.internal.runner.order.state.Prober;
import dev.isorun.internal.runner.results.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** {@code isorun bisect}: explains one test. */
public final class Bisector {
  private final TrialRunner trialRunner;
  private final Terminal terminal;
  private final Explainer explainer;

  /** {@code reproArgs} end each {@code isorun repro} command. */
  public Bisector(TrialRunner trialRunner, Terminal terminal, List<String> reproArgs) {
    this.trialRunner = trialRunner;
    this.terminal = terminal;
    this.explainer = new Explainer(trialRunner, reproArgs);
  }

  /** Prints the answer. Empty if the test does not fail in any order. */
  public Optional<Finding> bisect(Suite suite, Target test, @Nullable ForeignRun from) {
    String name = Terminal.printable(Explanation.shortId(suite.id(test)));
    trialRunner.topic(name);
    ForkTrials trials = new ForkTrials(trialRunner, suite, List.of(test));
    List<List<Target>> known = from == null ? List.of() : recover(from, suite, test, trials);
    Suspects<Target> suspects = suite.suspectsFor(test);
    Diagnosis<Target> diagnosis =
        new Search<>(trials, trialRunner.width(suite)).bisect(known, suspects);
    for (Target fatal : trials.fatal()) {
      terminal.warn(
          Terminal.printable(suite.id(fatal)) + " crashed or timed out, and was left out");
    }
    if (diagnosis.kind() == null) {
      terminal.println(
          "%s %s alone, and fails in no order that was tried (other tests: %d)"
              .formatted(
                  name,
                  diagnosis.alone() == Result.SKIP ? "is skipped" : "passes",
                  suspects.nearestFirst().size()));
      return Optional.empty();
    }
    Explanation explanation = explainer.explain(trials, diagnosis);
    explanation.print(terminal);
    if (!known.isEmpty() && !known.get(0).containsAll(diagnosis.culprits())) {
      terminal.warn(
          "the recovered order does not show this here: that run may have failed for another reason");
    }
    return Optional.of(explanation.finding());
  }

  private List<List<Target>> recover(ForeignRun from, Suite suite, Target test, ForkTrials trials) {
    RecoveredOrder order = RecoveredOrder.of(from, suite.tests(), test, suite::id);
    List<String> lines = new ArrayList<>(order.notes());
    if (!from.properties().isEmpty()) {
      trialRunner.phase("reading this JVM's properties");
      lines.addAll(
          JvmDifferences.between(from, explainer.withProber(trials, Prober::alone).properties()));
    }
    lines.addAll(from.gaps());
    terminal.println(
        "Recovered "
            + order.before().size()
            + (order.before().size() == 1 ? " test" : " tests")
            + " that ran before it");
    lines.forEach(line -> terminal.println("  " + Terminal.printable(line)));
    terminal.println("");
    return order.before().isEmpty() ? List.of() : List.of(order.before());
  }
}
