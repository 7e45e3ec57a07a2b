package dev.isorun.internal.runner.command;

import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.results.RunVerdict;
import dev.isorun.internal.runner.workspace.Configuration;
import dev.isorun.internal.runner.workspace.RequestContext;
import dev.isorun.internal.runner.workspace.Run;
import java.nio.file.Path;

/** {@code isorun run} on the command line, where it stands for the whole build. */
public final class RunTests implements RunPipeline.TestSource {
  private final Run run;
  private final Options byUser;
  private final Options fromPom;
  private boolean begun;

  private RunTests(Run run, Options byUser, Options fromPom) {
    this.run = run;
    this.byUser = byUser;
    this.fromPom = fromPom;
  }

  public static RunVerdict run(Request.Run request, Run.Goal goal, RequestContext context) {
    Path handover = request.options().find(Option.BUILD_FACTS);
    if (handover != null) {
      return RunForBuild.run(request, handover, context);
    }
    try {
      return run(request, goal, Options.NONE, context);
    } catch (BuildOptions.FoundInPom found) {
      return run(request, goal, found.options, context);
    }
  }

  /**
   * @throws BuildOptions.FoundInPom before any test has run, if {@code fromPom} is empty and the
   *     build has options for isorun
   */
  private static RunVerdict run(
      Request.Run request, Run.Goal goal, Options fromPom, RequestContext context) {
    Configuration configuration =
        Configuration.read(request.project(), fromPom.plus(request.options()));
    try (Run run = new Run(configuration, goal, context)) {
      return RunPipeline.run(run, new RunTests(run, request.options(), fromPom));
    }
  }

  @Override
  public Plan plan() {
    Plan plan = run.plan();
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
          run.terminal);
    }
    begun = true;
    return plan;
  }

  @Override
  public RunVerdict noTests() {
    return run.noTests();
  }
}
