package dev.isorun.internal.runner.discovery;

import dev.isorun.internal.runner.support.Log;
import dev.isorun.internal.worker.Message;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Collects what discovery found and forks will not run or honour, and warns of each kind once. */
final class IgnoredFeatures {
  private static final int NAMED = 10;

  private final Set<String> missing = new TreeSet<>();
  private boolean parallel;

  /** {@code closing} is the event that ended a class's discovery. */
  void note(Message closing) {
    parallel |= closing.flag("parallel");
    missing.addAll(closing.all("missing"));
  }

  void warn(Log log) {
    if (parallel) {
      log.warn(
          "junit.jupiter.execution.parallel.enabled is not honoured: a fork runs one test at a"
              + " time, and --jobs sets how many forks run");
    }
    if (!missing.isEmpty()) {
      boolean more = missing.size() > NAMED;
      log.warn(
          "not run, because no engine in use takes them as tests (check their modifiers, parameters and framework): "
              + missing.stream().limit(NAMED).collect(Collectors.joining(", "))
              + (more ? " and " + (missing.size() - NAMED) + " more, which --verbose lists" : ""));
      missing.stream().skip(NAMED).forEach(test -> log.debug("not run: " + test));
    }
  }
}
