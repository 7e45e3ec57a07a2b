package dev.isorun.internal.gradle.probe;

import org.gradle.api.Plugin;
import org.gradle.api.invocation.Gradle;

/**
 * What the command's init script applies. It reports each {@code Test} task in place of running it,
 * and has Gradle build only what tests need. The runner's {@code GradleBuild} sets the variables
 * that it reads.
 */
public final class ProbePlugin implements Plugin<Gradle> {
  public ProbePlugin() {}

  @Override
  public void apply(Gradle build) {
    build.projectsEvaluated(done -> Answer.write(facts -> BuildInputs.read(done, facts)));
    if (build.getParent() == null) {
      String lifeline = System.getenv("ISORUN_PROBE_LIFELINE");
      if (lifeline != null && !lifeline.isEmpty()) {
        DaemonEnd.arrange(lifeline);
      }
      Answer.explainingInternals(() -> BuildInputs.watchScripts(build));
      // The graphs of included builds are ready before this one.
      build
          .getTaskGraph()
          .whenReady(graph -> Answer.explainingInternals(() -> new ProbedBuild(build).prepare()));
    }
  }
}
