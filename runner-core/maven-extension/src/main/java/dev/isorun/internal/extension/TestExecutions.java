package dev.isorun.internal.extension;

import dev.isorun.internal.embedded.IsorunProcess;
import dev.isorun.internal.probe.SurefireMojo;
import dev.isorun.internal.worker.protocol.Message;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.execution.MojoExecutionListener;
import org.apache.maven.execution.ProjectExecutionEvent;
import org.apache.maven.execution.ProjectExecutionListener;
import org.apache.maven.lifecycle.LifecycleExecutionException;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.logging.Log;
import org.apache.maven.project.MavenProject;
import org.jspecify.annotations.Nullable;

/**
 * Runs the tests of each Surefire and Failsafe execution with isorun, just before Maven executes
 * the mojo. The mojo is given the outcome to act on, and is then kept from running them again.
 */
@Named("isorun-executions")
@Singleton
public final class TestExecutions implements MojoExecutionListener, ProjectExecutionListener {
  private final Set<Object> disabledMojos = ConcurrentHashMap.newKeySet();

  /** Failures to run integration tests, kept until the module's services have been stopped. */
  private final Map<MavenProject, MojoExecutionException> postponed = new ConcurrentHashMap<>();

  @Override
  public void beforeMojoExecution(MojoExecutionEvent event) throws MojoExecutionException {
    boolean servicesUp = SurefireMojo.isAroundIntegrationTests(event.getExecution());
    MojoExecutionException earlier = servicesUp ? null : postponed.remove(event.getProject());
    if (earlier != null) {
      throw earlier;
    }
    if (!SurefireMojo.runsTests(event.getExecution())
        || SessionOptions.isOff(event.getSession(), event.getProject())) {
      return;
    }
    SurefireMojo mojo = new SurefireMojo(event);
    Message facts = new Message("facts");
    try {
      if (!mojo.describe(facts)) {
        return;
      }
      mojo.checkReporters();
    } catch (SurefireMojo.UnknownReleaseException e) {
      leaveToMojo(event, mojo, String.valueOf(e.getMessage()));
      return;
    }
    try {
      String declined = run(event, mojo, facts);
      if (declined != null) {
        leaveToMojo(event, mojo, declined);
        return;
      }
    } catch (IOException e) {
      MojoExecutionException failure =
          new MojoExecutionException(String.valueOf(e.getMessage()), e);
      if (!servicesUp) {
        throw failure;
      }
      event.getMojo().getLog().error(failure.getMessage());
      postponed.put(event.getProject(), failure);
    }
    mojo.disable();
    disabledMojos.add(event.getMojo());
  }

  private static void leaveToMojo(MojoExecutionEvent event, SurefireMojo mojo, String reason) {
    event.getMojo().getLog().warn(reason + ". So this execution runs without isorun");
    mojo.handBack();
  }

  /** Returns why isorun has left the tests to the mojo; null if it has run them. */
  private static @Nullable String run(MojoExecutionEvent event, SurefireMojo mojo, Message facts)
      throws IOException, MojoExecutionException {
    MavenSession session = event.getSession();
    Log log = event.getMojo().getLog();
    try (IsorunProcess isorun = new IsorunProcess(SessionOptions.root(session))) {
      facts.with("buildId", session.getRequest().getStartTime().getTime());

      SessionOptions.add(event, facts);
      if (!log.isInfoEnabled()) {
        facts.withPair("defaultOption", "quiet", true);
      }
      List<String> withheld = new ArrayList<>();
      isorun.run(facts, log.isInfoEnabled() ? line -> print(line, log) : withheld::add);
      if (isorun.declined() != null) {
        return isorun.declined();
      }
      if (!isorun.passed()) {
        withheld.forEach(log::error);
      }
      Message counts = mojo.report(isorun.answer().toPath());
      log.info(
          String.format(
              "Tests run: %s, Failures: %s, Errors: %s, Skipped: %s%s",
              counts.get("tests"),
              counts.get("failures"),
              counts.get("errors"),
              counts.get("skipped"),
              counts.number("flakes") > 0 ? ", Flakes: " + counts.get("flakes") : ""));
      mojo.finish(counts, isorun.passed());
      if (isorun.unforgivable() != null) {
        throw new IOException(isorun.unforgivable());
      }
      return null;
    }
  }

  private static void print(String line, Log log) {
    if (line.startsWith("warning: ")) {
      log.warn(line.substring("warning: ".length()));
    } else {
      log.info(line);
    }
  }

  @Override
  public void afterMojoExecutionSuccess(MojoExecutionEvent event) throws MojoExecutionException {
    if (disabledMojos.remove(event.getMojo())) {
      new SurefireMojo(event).enable();
    }
  }

  @Override
  public void afterProjectExecutionSuccess(ProjectExecutionEvent event)
      throws LifecycleExecutionException {
    MojoExecutionException failure = postponed.remove(event.getProject());
    if (failure != null) {
      throw new LifecycleExecutionException(failure.getMessage(), failure);
    }
  }

  @Override
  public void afterExecutionFailure(MojoExecutionEvent event) {}

  @Override
  public void beforeProjectExecution(ProjectExecutionEvent event) {}

  @Override
  public void beforeProjectLifecycleExecution(ProjectExecutionEvent event) {}

  @Override
  public void afterProjectExecutionFailure(ProjectExecutionEvent event) {}
}
