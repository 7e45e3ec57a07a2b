package dev.isorun.internal.runner.command;

import dev.isorun.internal.runner.config.Options;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.results.RunVerdict;
import dev.isorun.internal.runner.workspace.RequestContext;
import dev.isorun.internal.runner.workspace.Run;

/** {@code isorun run} on the command line, where it stands for the whole build. */
final class RunTests implements RunPipeline.TestSource {
  private final Run context;
  private final Options byUser;
  private final Options fromPom;
  private boolean begun;

  private RunTests(Run context, Options byUser, Options fromPom) {
    this.context = context;
    this.byUser = byUser;
    this.fromPom = fromPom;
  }

  /**
   * @throws BuildOptions.FoundInPom before any test has run, if {@code fromPom} is empty and the
   *     build has options for isorun
   */
  static RunVerdict run(Request.Run request, Options fromPom, RequestContext caller) {
    try (Run context =
        new Run(
            request.project(),
            fromPom.plus(request.options()),
            caller,
            caller.environment()::terminal)) {
      return RunPipeline.run(context, new RunTests(context, request.options(), fromPom));
    }
  }

  @Override
  public Plan plan() {
    Plan plan = context.planForBuildsVerdict();
    Options asked = BuildOptions.askedBy(plan, byUser, fromPom);
    if (!begun && fromPom.given().isEmpty() && !asked.given().isEmpty()) {
      throw new BuildOptions.FoundInPom(asked);
    }
    BuildOptions.checkSame(fromPom, asked);
    if (!begun) {
      BuildOptions.warnOfMisspelt(
          BuildJudge.modulesOf(plan).stream()
              .flatMap(module -> module.options().keySet().stream())
              .distinct()
              .toList(),
          context.terminal);
    }
    begun = true;
    return plan;
  }

  @Override
  public boolean standsForBuild() {
    return true;
  }

  @Override
  public RunVerdict noTests() {
    return context.noTests();
  }
}
