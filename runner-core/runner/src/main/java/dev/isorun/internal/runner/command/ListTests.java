package dev.isorun.internal.runner.command;

import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import dev.isorun.internal.runner.console.PlanText;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.report.ReportTargets;
import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.results.RunVerdict;
import dev.isorun.internal.runner.workspace.Configuration;
import dev.isorun.internal.runner.workspace.RequestContext;
import dev.isorun.internal.runner.workspace.Run;
import java.util.List;
import java.util.Set;

/** Carries out {@link Request.ListTests}. */
public final class ListTests {
  private ListTests() {}

  public static RunVerdict list(Request.ListTests request, RequestContext context) {
    // A config file's json is where the results of runs go, so only the caller's counts.
    Options json = request.options().only(Set.of(Option.JSON));
    ReportTargets targets = new ReportTargets(json, context.environment().out());
    targets.check(List.of());
    Configuration configuration = Configuration.read(request.project(), request.options());
    try (Run run = new Run(configuration, Run.Goal.LIST, context, targets.usesStdout())) {
      for (Options.Given<?> given : request.options().without(Option.JSON).given()) {
        if (given.option().group == Option.Group.REPORTS) {
          run.terminal.warn(
              "list runs no test, so it ignores " + given.option() + ": it can write only --json");
        }
      }
      Plan whole = run.plan();
      Plan plan = run.ownPartOf(whole);
      while (run.nextPart()) {
        Plan part = run.plan();
        whole = whole.followedBy(part);
        plan = plan.followedBy(run.ownPartOf(part));
      }
      if (json.has(Option.JSON)) {
        try (PlanExecution execution = new PlanExecution(run, plan)) {
          Results described = execution.describe();
          execution.discardJournal();
          targets.write(described, List.of());
        }
      }
      if (!targets.usesStdout()) {
        PlanText.print(plan, run.terminal);
      }
      if (whole.tests() == 0) {
        return run.noTests();
      }
      return plan.broken().isEmpty()
          ? RunVerdict.PASSED
          : new RunVerdict(RunVerdict.Kind.SETUP_FAILED, null);
    }
  }
}
