package dev.isorun.internal.extension;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isorun.internal.embedded.IsorunProcess;
import dev.isorun.internal.probe.ModuleProperties;
import dev.isorun.internal.worker.protocol.Message;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Plugin;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.classworlds.realm.ClassRealm;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/**
 * Makes isorun's release, its options and the files that they name inputs of Maven's build cache.
 * The cache's key covers each plugin's configuration, so their digest becomes an attribute of
 * Surefire's and Failsafe's, which the mojos do not read.
 */
@Named("isorun-cache-key")
@Singleton
public final class BuildCacheKey extends AbstractMavenLifecycleParticipant {
  private static final String CACHE_CLASS = "org/apache/maven/buildcache/CacheController.class";

  @Override
  public void afterProjectsRead(MavenSession session) {
    if (!hasBuildCache()) {
      return;
    }
    for (MavenProject project : session.getProjects()) {
      List<Plugin> plugins = new ArrayList<>(project.getBuildPlugins());
      plugins.removeIf(
          plugin -> !plugin.getArtifactId().matches("maven-(surefire|failsafe)-plugin"));
      if (plugins.isEmpty() || SessionOptions.isOff(session, project)) {
        continue;
      }
      String key = keyOf(session, project);
      for (Plugin plugin : plugins) {
        Xpp3Dom written = (Xpp3Dom) plugin.getConfiguration();
        Xpp3Dom configuration =
            written == null ? new Xpp3Dom("configuration") : new Xpp3Dom(written);
        configuration.setAttribute("isorun", key);
        plugin.setConfiguration(configuration);
      }
    }
  }

  private static boolean hasBuildCache() {
    ClassLoader core = MavenSession.class.getClassLoader();
    return core instanceof ClassRealm
        && ((ClassRealm) core)
            .getWorld().getRealms().stream()
                .anyMatch(realm -> realm.findResource(CACHE_CLASS) != null);
  }

  private static String keyOf(MavenSession session, MavenProject project) {
    try (IsorunProcess isorun = new IsorunProcess(SessionOptions.root(session))) {
      Message facts = new Message("facts");
      ModuleProperties.addOptions(session, project, facts);
      // Without the config file's path, which differs between checkouts.
      String options = facts.toString();
      SessionOptions.addConfigFile(session, facts);
      String inputs = options + isorun.keyOfInputs(facts, project.getBasedir());
      return UUID.nameUUIDFromBytes(inputs.getBytes(UTF_8)).toString();
    } catch (IOException e) {
      // Nothing is then taken from the cache, and the execution says what is wrong.
      return UUID.randomUUID().toString();
    }
  }
}
