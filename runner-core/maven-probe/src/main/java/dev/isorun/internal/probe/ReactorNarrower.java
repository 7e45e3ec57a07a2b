package dev.isorun.internal.probe;

import dev.isorun.internal.worker.protocol.Message;
import java.io.File;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.MavenExecutionException;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.project.MavenProject;

/**
 * Cuts a reactor down to one module, the modules that it lists, and what they need. Maven 3's own
 * {@code --projects} would leave out the listed ones.
 */
@Named("isorun-reactor")
@Singleton
public final class ReactorNarrower extends AbstractMavenLifecycleParticipant {
  static boolean isTested(MavenSession session, MavenProject project) {
    String module = ProbeOption.MODULE.in(session);
    if (module.isEmpty()) {
      return true;
    }
    for (MavenProject chosen : session.getProjects()) {
      if (chosen.getBasedir().toPath().normalize().equals(new File(module).toPath())) {
        List<MavenProject> listed = chosen.getCollectedProjects();
        return chosen.equals(project) || (listed != null && listed.contains(project));
      }
    }
    return false;
  }

  @Override
  public void afterProjectsRead(MavenSession session) throws MavenExecutionException {
    Message facts = new Message("facts");
    for (MavenProject project : session.getProjects()) {
      facts.with("setting", project.getFile());
      facts.with("generated", project.getBuild().getDirectory());
    }
    FactsFile.append(session, facts);
    if (ProbeOption.MODULE.in(session).isEmpty()) {
      return;
    }
    Set<MavenProject> needed = new HashSet<>();
    for (MavenProject project : session.getProjects()) {
      if (isTested(session, project)) {
        needed.add(project);
        needed.addAll(session.getProjectDependencyGraph().getUpstreamProjects(project, true));
      }
    }
    if (needed.isEmpty()) {
      FactsFile.append(session, new Message("facts").with("outsideReactor", true));
      throw new MavenExecutionException("No active profile lists the module", (File) null);
    }
    List<MavenProject> kept = new ArrayList<>(session.getProjects());
    kept.retainAll(needed);
    session.setProjects(kept);
  }
}
