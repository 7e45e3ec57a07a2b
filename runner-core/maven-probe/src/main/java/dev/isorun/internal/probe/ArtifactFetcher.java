package dev.isorun.internal.probe;

import dev.isorun.internal.worker.protocol.Message;
import javax.inject.Inject;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.execution.MavenSession;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.resolution.ArtifactResolutionException;
import org.eclipse.aether.resolution.ArtifactResult;

/** Downloads jars with the user's mirrors and credentials, and with no plugin to fetch first. */
@Named("isorun-fetch")
@Singleton
public final class ArtifactFetcher extends AbstractMavenLifecycleParticipant {
  private final RepositorySystem repositories;

  @Inject
  public ArtifactFetcher(RepositorySystem repositories) {
    this.repositories = repositories;
  }

  @Override
  public void afterProjectsRead(MavenSession session) {
    String wanted = ProbeOption.FETCH.in(session);
    if (wanted.isEmpty()) {
      return;
    }
    Message facts = new Message("facts");
    for (String coordinates : wanted.split(",")) {
      ArtifactRequest request =
          new ArtifactRequest(
              new DefaultArtifact(coordinates),
              session.getTopLevelProject().getRemoteProjectRepositories(),
              null);
      try {
        ArtifactResult result =
            repositories.resolveArtifact(session.getRepositorySession(), request);
        facts.withPair("fetched", coordinates, result.getArtifact().getFile());
      } catch (ArtifactResolutionException e) {
        facts.with("failure", e.getMessage());
      }
    }
    FactsFile.append(session, facts);
  }
}
