package dev.isorun.internal.runner.project.maven;

import dev.isorun.internal.runner.project.FailurePolicy;
import dev.isorun.internal.runner.project.Version;
import dev.isorun.internal.runner.project.tool.BuildFacts;
import java.time.Duration;
import java.util.Set;

/** Reads from one Surefire or Failsafe execution what its release does about failures and time. */
final class SurefirePolicy {
  private static final Duration DEFAULT_EXIT_LIMIT = Duration.ofSeconds(30);

  private static final int TESTNG_THREADS = 5;

  private SurefirePolicy() {}

  static FailurePolicy of(BuildFacts facts) {
    Version version = new Version(facts.text("version"));
    int seconds = facts.count("forkedProcessTimeoutInSeconds");
    int exitSeconds = facts.count("forkedProcessExitTimeoutInSeconds");
    return new FailurePolicy(
        providerReruns(facts.text("provider"), version) ? facts.count("rerunFailingTestsCount") : 0,
        true,
        forgiven(facts.text("provider"), version),
        Set.of(),
        // Inside the build, the mojo counts flakes itself.
        facts.has("buildId") ? 0 : facts.count("failOnFlakeCount"),
        facts.count("skipAfterFailureCount"),
        ignored(facts),
        seconds > 0 && !facts.has("inMavensJvm") ? Duration.ofSeconds(seconds) : null,
        true,
        threads(facts),
        exitSeconds > 0 ? Duration.ofSeconds(exitSeconds) : DEFAULT_EXIT_LIMIT);
  }

  private static FailurePolicy.Forgiven forgiven(String provider, Version version) {
    if (version.isBefore("3.5.5") || !provider.endsWith("JUnitPlatformProvider")) {
      return FailurePolicy.Forgiven.TESTS;
    }
    // From 3.6 on, what fails after a test of the enclosing class has run counts as a tear-down.
    return version.isBefore("3.6")
        ? FailurePolicy.Forgiven.NESTED_SET_UPS
        : FailurePolicy.Forgiven.CLASS_SET_UPS;
  }

  private static FailurePolicy.Ignored ignored(BuildFacts facts) {
    if (!facts.setting("testFailureIgnore").equals("true")) {
      return FailurePolicy.Ignored.NOTHING;
    }
    return facts.has("unjudged")
        ? FailurePolicy.Ignored.EVERYTHING
        : FailurePolicy.Ignored.FAILED_TESTS;
  }

  private static int threads(BuildFacts facts) {
    String provider = facts.text("provider");
    if (facts.text("parallel").matches("|none|false")
        || !provider.matches(".*(JUnitCore|TestNG)Provider")) {
      return 1;
    }
    int count = facts.count("threadCount");
    if (provider.endsWith("TestNGProvider")) {
      return count > 0 ? count : TESTNG_THREADS;
    }
    if (facts.text("useUnlimitedThreads").equals("true")) {
      return Short.MAX_VALUE;
    }
    if (count == 0) {
      count =
          Math.max(
              1, Math.max(facts.count("threadCountMethods"), facts.count("threadCountClasses")));
    }
    return facts.text("perCoreThreadCount").equals("false")
        ? count
        : count * Runtime.getRuntime().availableProcessors();
  }

  private static boolean providerReruns(String provider, Version version) {
    if (provider.endsWith("JUnitPlatformProvider")) {
      return !version.isBefore("3") && !version.text().matches("3\\.0\\.0-M[123]");
    }
    return provider.matches(".*JUnit(4|Core)Provider");
  }
}
