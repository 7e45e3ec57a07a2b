package dev.isorun.internal.probe;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.execution.MojoExecutionListener;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoExecutionException;

/** Reports each Surefire execution once Maven has configured it, then makes it skip its tests. */
@Named("isorun-surefire")
@Singleton
public final class SurefireListener implements MojoExecutionListener {
  static boolean isSurefire(MojoExecution execution) {
    return execution.getArtifactId().equals("maven-surefire-plugin")
        && execution.getGoal().equals("test");
  }

  @Override
  public void beforeMojoExecution(MojoExecutionEvent event) throws MojoExecutionException {
    MojoExecution execution = event.getExecution();
    FactWriter facts = new FactWriter();
    for (Artifact jar : execution.getMojoDescriptor().getPluginDescriptor().getArtifacts()) {
      if (jar.isSnapshot()) {
        facts.add("source", jar.getFile());
      }
    }
    if (isSurefire(execution)) {
      try {
        Reflected mojo = new Reflected(event.getMojo());
        if (!mojo.isTrue("skip") && !mojo.isTrue("skipTests") && !mojo.isTrue("skipExec")) {
          new SurefireReader(event, mojo, facts).read();
          mojo.set("skipTests", true);
        }
      } catch (InvocationTargetException e) {
        throw new MojoExecutionException(String.valueOf(e.getCause()), e);
      } catch (ReflectiveOperationException | IOException e) {
        throw new MojoExecutionException(
            "isorun cannot read the settings of Surefire " + execution.getVersion() + ": " + e, e);
      }
    }
    facts.append(event.getSession());
  }

  @Override
  public void afterMojoExecutionSuccess(MojoExecutionEvent event) {}

  @Override
  public void afterExecutionFailure(MojoExecutionEvent event) {}
}
