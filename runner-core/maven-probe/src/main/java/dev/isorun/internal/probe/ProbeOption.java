package dev.isorun.internal.probe;

import org.apache.maven.execution.MavenSession;

/** What the runner asks of the probe, each as a {@code -D} option of Maven. */
enum ProbeOption {
  /** The file that facts are appended to. */
  OUTPUT("output"),
  /** The directory of the module to test, when that is only a part of the reactor. */
  MODULE("module"),
  /** Set when nothing may be compiled. */
  NO_BUILD("noBuild"),
  /** Jars to download, as {@code group:artifact:version}, joined by commas. */
  FETCH("fetch");

  static final String PREFIX = "isorun.probe.";

  private final String key;

  ProbeOption(String key) {
    this.key = key;
  }

  /** The value, or an empty string. */
  String in(MavenSession session) {
    return session.getUserProperties().getProperty(PREFIX + key, "");
  }
}
