package dev.isorun.internal.extension;

import dev.isorun.internal.embedded.IsorunProcess;
import dev.isorun.internal.probe.FactWriter;
import dev.isorun.internal.probe.SurefireMojo;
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

/**
 * Runs the tests of each Surefire and Failsafe execution with isorun, just before Maven executes
 * the mojo. The mojo is given the outcome to act on, and is then kept from running them again.
 */
@Named("isorun-executions")
@Singleton
public final class TestExecutions implements MojoExecutionListener, ProjectExecutionListener {
  /** Held while tests run that rely on their fork's number being unique in a parallel build. */
  private static final Object FORK_NUMBERS = new Object();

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
    if (!SurefireMojo.runsTests(event.getExecution()) || SessionOptions.isOff(event)) {
      return;
    }
    SurefireMojo mojo = new SurefireMojo(event);
    FactWriter facts = new FactWriter();
    if (!mojo.describe(facts)) {
      return;
    }
    try {
      boolean numbered = facts.toString().matches("(?s).*\\$\\{surefire\\.(fork|thread)Number}.*");
      synchronized (numbered ? FORK_NUMBERS : mojo) {
        run(event, mojo, facts);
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

  private static void run(MojoExecutionEvent event, SurefireMojo mojo, FactWriter facts)
      throws IOException, MojoExecutionException {
    MavenSession session = event.getSession();
    Log log = event.getMojo().getLog();
    try (IsorunProcess isorun = new IsorunProcess(SessionOptions.root(session))) {
      facts.add("buildId", session.getRequest().getStartTime().getTime());
      facts.add("answer", isorun.answer());
      SessionOptions.add(event, facts);
      if (!log.isInfoEnabled()) {
        facts.addPair("defaultOption", "quiet", true);
      }
      List<String> withheld = new ArrayList<>();
      isorun.run(facts.toString(), log.isInfoEnabled() ? line -> print(line, log) : withheld::add);
      if (!isorun.passed()) {
        withheld.forEach(log::error);
      }
      log.info(
          String.format(
              "Tests run: %d, Failures: %d, Errors: 0, Skipped: %d",
              isorun.tests(), isorun.failed(), isorun.skipped()));
      int failed = isorun.passed() ? 0 : Math.max(1, isorun.failed());
      // Failsafe writes no summary of a run without tests, even of one that failed.
      mojo.finish(Math.max(isorun.tests(), failed), failed, isorun.skipped(), isorun.flaky());
      isorun.checkNoneCrashed();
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
