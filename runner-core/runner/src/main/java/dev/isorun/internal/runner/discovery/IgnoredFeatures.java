package dev.isorun.internal.runner.discovery;

import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.project.UnsupportedSettingException;
import dev.isorun.internal.runner.support.Log;
import dev.isorun.internal.worker.buildtool.BuildSettings;
import dev.isorun.internal.worker.protocol.Message;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Collects what discovery found and forks will not run, and warns of each kind once. */
final class IgnoredFeatures {
  private static final int NAMED = 10;

  private final Set<String> missing = new TreeSet<>();
  private final Set<String> intercepted = new TreeSet<>();

  /** {@code closing} is the event that ended a class's discovery. */
  void note(Message closing) {
    missing.addAll(closing.all("missing"));
    intercepted.addAll(closing.all("intercepted"));
  }

  /**
   * @throws UnsupportedSettingException if the build may run tests that discovery has not listed
   */
  void check(TestModule module) {
    if (!intercepted.isEmpty()
        && module.buildSettings().text(BuildSettings.TRUSTS_DRY_RUN).isEmpty()) {
      throw new UnsupportedSettingException(
          "a TestNG interceptor removed %s in isorun's dry run, and might keep it after the suite's set-up and listeners"
              .formatted(intercepted.iterator().next()),
          "If its choice does not depend on those, add --ignore-setting interceptor");
    }
  }

  void warn(Log log) {
    warnNotRun(
        log,
        "no engine in use takes them as tests (check their modifiers, parameters and framework)",
        missing);
    warnNotRun(
        log, "a TestNG interceptor removed them in a dry run, which has no set-up", intercepted);
  }

  private static void warnNotRun(Log log, String reason, Set<String> tests) {
    if (!tests.isEmpty()) {
      int more = tests.size() - NAMED;
      log.warn(
          "not run, because "
              + reason
              + ": "
              + tests.stream().limit(NAMED).collect(Collectors.joining(", "))
              + (more > 0 ? " and " + more + " more, which --verbose lists" : ""));
      tests.stream().skip(NAMED).forEach(test -> log.debug("not run: " + test));
    }
  }
}
