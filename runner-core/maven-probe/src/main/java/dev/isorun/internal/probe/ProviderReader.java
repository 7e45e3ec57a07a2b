package dev.isorun.internal.probe;

import dev.isorun.internal.worker.protocol.Message;
import java.util.Collection;
import java.util.List;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.execution.MojoExecutionEvent;

/**
 * Reports the providers that a Surefire mojo chooses: their jars, from which discovery loads their
 * filters, their properties, and the libraries that they add to the tests' class path.
 */
final class ProviderReader {
  private final MojoExecutionEvent event;
  private final Reflected mojo;
  private final Message facts;

  ProviderReader(MojoExecutionEvent event, Reflected mojo, Message facts) {
    this.event = event;
    this.mojo = mojo;
    this.facts = facts;
  }

  void read() throws ReflectiveOperationException {
    Reflected providers =
        mojo.has("createProviders", 1)
            ? mojo.call("createProviders", mojo.call("generateTestClasspath").target())
            : mojo.call("createProviders");
    for (Object element : (List<?>) providers.target()) {
      Reflected provider = new Reflected(element);
      facts.with("provider", provider.call("getProviderName").target());
      provider.call("addProviderProperties");
      readClassPath(provider.call("getProviderClasspath"));
    }
    mojo.entries("properties")
        .forEach((name, value) -> facts.withPair("providerOption", name, value));
    Reflected tests = mojo.call("getSpecificTests");
    if (tests.has("getPluginParameterTest", 0)) {
      facts.with("specificTests", tests.call("getPluginParameterTest").target());
    }
  }

  private void readClassPath(Reflected classPath) throws ReflectiveOperationException {
    if (!(classPath.target() instanceof Collection)) {
      facts.withAll("providerJar", (List<?>) classPath.call("getClassPath").target());
      return;
    }
    for (Object element : (Collection<?>) classPath.target()) {
      Artifact jar = (Artifact) element;
      if (jar.getGroupId().matches("org\\.apache\\.maven(\\..*)?|org\\.codehaus\\.plexus")) {
        facts.with("providerJar", jar.getFile());
      } else if (!event
              .getProject()
              .getArtifactMap()
              .containsKey(jar.getGroupId() + ":" + jar.getArtifactId())
          && !jar.getArtifactId().equals("junit-platform-launcher")) {
        // The runner supplies the launcher that fits the project's Platform.
        facts.with("pluginJar", jar.getFile());
      }
    }
  }
}
