package dev.isorun.internal.runner.discovery;

import dev.isorun.internal.runner.support.Log;
import dev.isorun.internal.worker.Message;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;

/** What discovered classes ask of their framework, and forks do not give them. */
final class IgnoredFeatures {
  private final Set<String> suiteSetUps = new TreeSet<>();
  private final Set<String> inheritedByTests = new HashSet<>();
  private boolean parallel;

  /** {@code closing} is the event that ended the class's discovery. */
  void note(ScannedClass found, Message closing) {
    parallel |= closing.flag("parallel");
    if (!found.tests().isEmpty()) {
      inheritedByTests.addAll(closing.all("dependsOn"));
    } else if (closing.flag("setsUpSuite")) {
      suiteSetUps.add(found.name());
    }
  }

  void warn(Log log) {
    if (parallel) {
      log.warn(
          "junit.jupiter.execution.parallel.enabled is not honoured: a fork runs one test at a"
              + " time, and --jobs sets how many forks run");
    }
    for (String name : suiteSetUps) {
      if (!inheritedByTests.contains(name)) {
        log.warn(
            name
                + " has no tests, so its @BeforeSuite, @BeforeTest and the like do not run: move"
                + " them to a base class of the tests, or to a TestNG listener");
      }
    }
  }
}
