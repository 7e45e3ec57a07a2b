package dev.isorun.internal.probe;

import dev.isorun.internal.worker.protocol.Message;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.execution.ProjectExecutionEvent;
import org.apache.maven.execution.ProjectExecutionListener;
import org.apache.maven.lifecycle.LifecycleExecutionException;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.project.MavenProject;

/** Takes out of a module's build the steps that must not run, and reports what the rest read. */
@Named("isorun-plan")
@Singleton
public final class PlanTrimmer implements ProjectExecutionListener {
  /** The steps in this build that follow tests, and whose failure is therefore a verdict. */
  private static final Set<MojoExecution> RUN_AFTER_TESTS = ConcurrentHashMap.newKeySet();

  /**
   * The step that each module has begun and not finished. Maven tells no listener of its failure.
   */
  private static final Map<MavenProject, MojoExecution> UNFINISHED = new ConcurrentHashMap<>();

  private static final Set<MavenProject> WITH_STEPS = ConcurrentHashMap.newKeySet();

  /** Whether steps will follow the module's tests, and may read their reports. */
  static boolean hasStepsAfterTests(MavenProject project) {
    return WITH_STEPS.contains(project);
  }

  static void begun(MojoExecutionEvent step) {
    UNFINISHED.put(step.getProject(), step.getExecution());
  }

  static void finished(MojoExecutionEvent step) {
    UNFINISHED.remove(step.getProject());
  }

  @Override
  public void beforeProjectLifecycleExecution(ProjectExecutionEvent event)
      throws LifecycleExecutionException {
    MavenSession session = event.getSession();
    boolean build = ProbeOption.NO_BUILD.in(session).isEmpty();
    boolean tested = ReactorNarrower.isTested(session, event.getProject());
    boolean allTests = tested && !ProbeOption.ALL_TESTS.in(session).isEmpty();
    List<MojoExecution> plan = event.getExecutionPlan();

    // Its work is to fail the build for the tests, which the runner judges itself.
    plan.removeIf(
        step ->
            step.getArtifactId().equals("maven-failsafe-plugin")
                && step.getGoal().equals("verify"));
    StepsAfterTests after = new StepsAfterTests(plan);
    Message facts = new Message("facts");
    for (MojoExecution step : tested ? after.all() : Collections.<MojoExecution>emptyList()) {
      facts.with("afterTests", StepsAfterTests.nameOf(step));
      facts.with("leftOut", allTests || after.isNeeded(step) ? null : StepsAfterTests.nameOf(step));
    }
    boolean prepared = tested && StepsBeforeTests.actOutsideBuild(plan);
    facts.with("aroundTests", prepared ? true : null);
    boolean mustPause =
        (allTests && !after.all().isEmpty())
            || (prepared && build && !ProbeOption.RUNS_TESTS.in(session).isEmpty());
    if (mustPause && ProbeOption.PAUSE.in(session).isEmpty()) {
      FactsFile.append(session, facts.with("abandoned", true));
      throw new LifecycleExecutionException("isorun needs a build that pauses for its tests");
    }
    if (allTests) {
      RUN_AFTER_TESTS.addAll(after.all());
      if (!after.all().isEmpty()) {
        WITH_STEPS.add(event.getProject());
      }
    } else {
      plan.removeIf(step -> after.all().contains(step) && !after.isNeeded(step));
    }
    plan.removeIf(step -> SurefireMojo.runsTests(step) ? !tested : !build && !setsProperties(step));
    if (tested) {
      LaterTests.report(event.getProject(), facts);
    }
    if (!build) {
      // Maven offers a module's class directories to its siblings only after these phases.
      event.getProject().addLifecyclePhase("compile");
      event.getProject().addLifecyclePhase("test-compile");
    }
    FactsFile.append(event.getSession(), facts);
  }

  private static boolean setsProperties(MojoExecution step) {
    return "initialize".equals(step.getLifecyclePhase())
        || step.getGoal().matches(".*propert(y|ies)|prepare-agent.*|.*toolchain|reserve-.*-port");
  }

  @Override
  public void afterProjectExecutionSuccess(ProjectExecutionEvent event) {
    // Only now, because plugins add source roots as they run.
    BuildInputs.report(event.getSession(), event.getProject());
  }

  @Override
  public void beforeProjectExecution(ProjectExecutionEvent event) {}

  @Override
  public void afterProjectExecutionFailure(ProjectExecutionEvent event) {
    MojoExecution failed = UNFINISHED.get(event.getProject());
    if (failed != null && RUN_AFTER_TESTS.contains(failed)) {
      FactsFile.append(
          event.getSession(),
          new Message("facts").with("failedStep", StepsAfterTests.nameOf(failed)));
    }
  }
}
