package dev.isorun.internal.runner.console;

import static dev.isorun.internal.runner.report.StatusText.count;

import dev.isorun.internal.fork.base.ShellWords;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.runner.plan.ShownValues;
import dev.isorun.internal.runner.plan.Variant;
import dev.isorun.internal.worker.protocol.TestId;
import java.util.ArrayList;
import java.util.List;

/** A plan as lines: an id on each, with a blank line around the tests that share a fork. */
public final class PlanText {
  private PlanText() {}

  public static void print(Plan plan, Terminal terminal) {
    boolean first = true;
    boolean afterShared = false;
    for (PlannedFork fork : plan.forks()) {
      List<String> ids =
          fork.targets().stream().map(target -> label(fork.variant(), target.asked())).toList();
      if (!first && (afterShared || ids.size() > 1)) {
        terminal.println("");
      }
      String env = env(fork.variant());
      String suffix = env.isEmpty() ? "" : "  " + terminal.paint(Terminal.Style.FAINT, env);
      ids.forEach(id -> terminal.println(Terminal.printable(id) + suffix));
      first = false;
      afterShared = ids.size() > 1;
    }
    for (Plan.Broken broken : plan.broken()) {
      String id = broken.variant().scope().id(broken.test().id());
      terminal.error(Terminal.printable(id + ": " + broken.verdict().message()));
    }
    terminal.info(count(plan.tests(), "test") + " in " + count(plan.forks().size(), "fork"));
  }

  private static String label(Variant variant, TestInfo test) {
    boolean byName = test.goesByDisplayName() && test.parsedId().indices().isEmpty();
    return variant.scope().id(byName ? test.className() + "#" + test.displayName() : test.id());
  }

  private static String env(Variant variant) {
    List<String> words = new ArrayList<>();
    ShownValues.env(variant)
        .forEach(
            (name, value) ->
                words.add(name + "=" + (value == null ? TestId.UNSET : ShellWords.quote(value))));
    return Terminal.printable(String.join(" ", words));
  }
}
