package dev.isorun.internal.runner.command;

import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import dev.isorun.internal.runner.console.PlanText;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.report.ReportTargets;
import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.results.RunVerdict;
import dev.isorun.internal.runner.workspace.RequestContext;
import dev.isorun.internal.runner.workspace.Run;
import java.util.List;
import java.util.Set;

/** Carries out {@link Request.ListTests}. */
public final class ListTests {
  private ListTests() {}

  public static RunVerdict list(Request.ListTests request, RequestContext caller) {
    // A config file's json is where the results of runs go, so only the caller's counts.
    Options json = request.options().only(Set.of(Option.JSON));
    ReportTargets targets = new ReportTargets(json, caller.environment().out());
    targets.check(List.of());
    try (Run context =
        new Run(
            request.project(),
            request.options(),
            caller,
            options -> caller.environment().terminal(options, targets.usesStdout() ? 2 : 1))) {
      for (Options.Given<?> given : request.options().without(Option.JSON).given()) {
        if (given.option().group == Option.Group.REPORTS) {
          context.terminal.warn(
              "list runs no test, so it ignores " + given.option() + ": it can write only --json");
        }
      }
      Plan whole = context.planToList();
      Plan plan = context.ownPartOf(whole);
      while (context.nextPart()) {
        Plan part = context.plan();
        whole = whole.followedBy(part);
        plan = plan.followedBy(context.ownPartOf(part));
      }
      if (json.has(Option.JSON)) {
        try (PlanExecution run = new PlanExecution(context, plan)) {
          Results described = run.describe();
          run.discardJournal();
          targets.write(described, List.of());
        }
      }
      if (!targets.usesStdout()) {
        PlanText.print(plan, context.terminal);
      }
      if (whole.tests() == 0) {
        return context.noTests();
      }
      return plan.broken().isEmpty()
          ? RunVerdict.PASSED
          : new RunVerdict(RunVerdict.Kind.SETUP_FAILED, null);
    }
  }
}
