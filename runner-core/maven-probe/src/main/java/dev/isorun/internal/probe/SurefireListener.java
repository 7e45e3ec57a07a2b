package dev.isorun.internal.probe;

import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.execution.MojoExecutionListener;
import org.apache.maven.plugin.MojoExecutionException;

/**
 * Reports each test execution once Maven has configured it, and keeps it from running its tests.
 */
@Named("isorun-surefire")
@Singleton
public final class SurefireListener implements MojoExecutionListener {
  @Override
  public void beforeMojoExecution(MojoExecutionEvent event) throws MojoExecutionException {
    FactWriter facts = new FactWriter();
    if (!SurefireMojo.runsTests(event.getExecution())) {
      BuildInputs.addPluginInputs(event, facts);
      facts.append(event.getSession());
      return;
    }
    SurefireMojo mojo = new SurefireMojo(event);
    boolean hasTests = mojo.describe(facts);
    facts.append(event.getSession());
    if (hasTests) {
      mojo.disable();
    }
  }

  @Override
  public void afterMojoExecutionSuccess(MojoExecutionEvent event) {}

  @Override
  public void afterExecutionFailure(MojoExecutionEvent event) {}
}
