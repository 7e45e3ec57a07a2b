package dev.isorun.internal.probe;

import dev.isorun.internal.worker.protocol.Message;
import java.util.Properties;
import java.util.TreeSet;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.project.MavenProject;

/** The properties of one module. Those named {@code isorun.*} may be options of isorun. */
public final class ModuleProperties {
  private static final String PREFIX = "isorun.";

  private ModuleProperties() {}

  /** As for Surefire's own properties, Maven's command line wins, then its JVM, then the POM. */
  public static Properties all(MavenSession session, MavenProject project) {
    Properties all = new Properties();
    all.putAll(project.getProperties());
    all.putAll(session.getSystemProperties());
    all.putAll(session.getUserProperties());
    return all;
  }

  public static void addOptions(MavenSession session, MavenProject project, Message facts) {
    Properties all = all(session, project);
    for (String name : new TreeSet<>(all.stringPropertyNames())) {
      if (name.startsWith(PREFIX) && !name.matches("isorun\\.(skip|probe\\..*)")) {
        facts.withPair("pomOption", name.substring(PREFIX.length()), all.getProperty(name));
      }
    }
  }
}
