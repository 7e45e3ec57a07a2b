package dev.isorun.internal.probe;

import java.util.Iterator;
import java.util.function.Predicate;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.execution.ProjectExecutionEvent;
import org.apache.maven.execution.ProjectExecutionListener;
import org.apache.maven.plugin.MojoExecution;

/** Takes out of a module's build the steps that must not run, and reports what the rest read. */
@Named("isorun-plan")
@Singleton
public final class PlanTrimmer implements ProjectExecutionListener {
  @Override
  public void beforeProjectLifecycleExecution(ProjectExecutionEvent event) {
    boolean build = ProbeOption.NO_BUILD.in(event.getSession()).isEmpty();
    boolean tested = ReactorNarrower.isTested(event.getSession(), event.getProject());
    FactWriter facts = new FactWriter();
    Predicate<MojoExecution> inVerify = step -> "verify".equals(step.getLifecyclePhase());
    if (event.getExecutionPlan().stream().filter(inVerify).noneMatch(SurefireMojo::runsTests)) {
      event.getExecutionPlan().removeIf(inVerify);
    }
    for (Iterator<MojoExecution> plan = event.getExecutionPlan().iterator(); plan.hasNext(); ) {
      MojoExecution step = plan.next();
      boolean keep;
      if (SurefireMojo.runsTests(step)) {
        keep = tested;
      } else if (step.getGoal().matches("test|integration-test")) {
        facts.add("otherTests", tested ? step.getArtifactId() + ":" + step.getGoal() : null);
        keep = false;
      } else {
        if (tested && readsTestResults(step) && step.getGoal().equals("check")) {
          facts.add("otherChecks", step.getArtifactId() + ":check");
        }
        keep = !readsTestResults(step) && (build || setsProperties(step));
      }
      if (!keep) {
        plan.remove();
      }
    }
    if (tested) {
      LaterTests.report(event.getProject(), facts);
    }
    if (!build) {
      // Maven offers a module's class directories to its siblings only after these phases.
      event.getProject().addLifecyclePhase("compile");
      event.getProject().addLifecyclePhase("test-compile");
    }
    facts.append(event.getSession());
  }

  private static boolean readsTestResults(MojoExecution step) {
    return step.getArtifactId()
            .matches("jacoco-maven-plugin|maven-(failsafe|surefire-report)-plugin")
        && step.getGoal().matches(".*report.*|check|merge|verify");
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
  public void afterProjectExecutionFailure(ProjectExecutionEvent event) {}
}
