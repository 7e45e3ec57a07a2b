package dev.isorun.internal.runner.project;

import dev.isorun.internal.runner.project.tool.BuildFacts;
import dev.isorun.internal.worker.protocol.Message;
import java.util.List;

/** Facts of a build, written briefly. */
public final class Facts {
  private Facts() {}

  /** Each is {@code key=value}, with a tab between the two values of a pair. */
  public static Message section(String... facts) {
    Message section = BuildFacts.section();
    for (String fact : facts) {
      String[] parts = fact.split("=", 2);
      section.withAll(parts[0], List.of(parts[1].split("\t", -1)));
    }
    return section;
  }
}
