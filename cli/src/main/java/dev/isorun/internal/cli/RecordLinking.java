package dev.isorun.internal.cli;

import java.util.HashMap;
import java.util.Map;

/**
 * Shortens the start by comparing records on another core while the command line is parsed. The
 * first {@code equals} and {@code hashCode} of any record make the JVM generate classes that all
 * later ones share, and that no class-data archive holds.
 */
final class RecordLinking extends Thread {
  private record Sample(Object first, Object second, int number, boolean flag) {}

  RecordLinking() {
    super("isorun-record-linking");
    setDaemon(true);
  }

  @Override
  public void run() {
    Map<Sample, Integer> counts = new HashMap<>();
    counts.put(new Sample("", "", 0, false), 1);
    counts.put(new Sample("", "", 0, false), 2);
  }
}
