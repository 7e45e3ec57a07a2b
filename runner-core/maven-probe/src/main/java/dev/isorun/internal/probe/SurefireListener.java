package dev.isorun.internal.probe;

import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.RunnerLink;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.execution.MojoExecutionListener;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.project.MavenProject;

/**
 * Reports each test execution once Maven has configured it, and keeps it from running its tests. In
 * a build that pauses, it first waits for the runner to run them.
 */
@Named("isorun-surefire")
@Singleton
public final class SurefireListener implements MojoExecutionListener {
  /** The modules that have reached their integration tests, and so may have services to stop. */
  private final Set<MavenProject> withServices = ConcurrentHashMap.newKeySet();

  @Override
  public void beforeMojoExecution(MojoExecutionEvent event) throws MojoExecutionException {
    RunnerLink runner = RunnerLink.in(ProbeOption.PAUSE.in(event.getSession()));
    if (runner != null) {
      abandonIfUnwanted(event, runner);
    }
    PlanTrimmer.begun(event);
    Message facts = new Message("facts");
    if (!SurefireMojo.runsTests(event.getExecution())) {
      BuildInputs.addPluginInputs(event, facts);
      FactsFile.append(event.getSession(), facts);
      return;
    }
    SurefireMojo mojo = new SurefireMojo(event);
    boolean hasTests;
    try {
      hasTests = mojo.describe(facts);
    } catch (SurefireMojo.UnknownReleaseException e) {
      throw new MojoExecutionException(
          e.getMessage() + ". Use one of those releases, or run these tests with Maven", e);
    }
    Path ticket = runner != null && hasTests ? runner.newTicket() : null;
    // Where no verify goal reads Failsafe's summary, a script of the build may.
    boolean unjudged = facts.flag("unjudged");
    boolean replays =
        ticket != null && (unjudged || PlanTrimmer.hasStepsAfterTests(event.getProject()));
    if (replays) {
      mojo.checkReporters();
      facts.with("replays", true);
    }
    FactsFile.append(event.getSession(), facts.with("ticket", ticket));
    if (runner != null && ticket != null) {
      try {
        runner.await(ticket);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new MojoExecutionException("interrupted while isorun ran the tests", e);
      }
      // The ticket is empty where the runner has passed over this execution.
      if (replays && ticket.toFile().length() > 0) {
        Message counts = mojo.report(ticket);
        if (unjudged) {
          mojo.finish(counts, true);
        }
      }
    }
    if (hasTests) {
      mojo.disable();
    }
  }

  /** Ends a module's build once the runner has stopped, unless the module has services up. */
  private void abandonIfUnwanted(MojoExecutionEvent event, RunnerLink runner)
      throws MojoExecutionException {
    if (withServices.contains(event.getProject())
        || StepsAfterTests.stopsService(event.getExecution())) {
      return;
    }
    if (!runner.isWanted()) {
      FactsFile.append(event.getSession(), new Message("facts").with("abandoned", true));
      throw new MojoExecutionException("isorun has ended its run");
    }
    if (SurefireMojo.isAroundIntegrationTests(event.getExecution())
        || "verify".equals(event.getExecution().getLifecyclePhase())) {
      withServices.add(event.getProject());
    }
  }

  @Override
  public void afterMojoExecutionSuccess(MojoExecutionEvent event) {
    PlanTrimmer.finished(event);
    if (!SurefireMojo.runsTests(event.getExecution())) {
      StepReader.report(event);
    }
  }

  @Override
  public void afterExecutionFailure(MojoExecutionEvent event) {}
}
