package dev.isorun.internal.probe;

import dev.isorun.internal.worker.protocol.Message;
import java.util.Properties;
import java.util.TreeSet;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.project.MavenProject;

/** The {@code isorun.*} properties of one module, which may be options of isorun. */
public final class IsorunProperties {
  private static final String PREFIX = "isorun.";

  private IsorunProperties() {}

  /** As for Surefire's own properties, Maven's command line wins, then its JVM, then the POM. */
  public static void add(MavenSession session, MavenProject project, Message facts) {
    Properties all = new Properties();
    all.putAll(project.getProperties());
    all.putAll(session.getSystemProperties());
    all.putAll(session.getUserProperties());
    for (String name : new TreeSet<>(all.stringPropertyNames())) {
      if (name.startsWith(PREFIX) && !name.matches("isorun\\.(skip|probe\\..*)")) {
        facts.withPair("pomOption", name.substring(PREFIX.length()), all.getProperty(name));
      }
    }
  }
}
