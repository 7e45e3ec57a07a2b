package dev.isorun.internal.runner.handover;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.runner.project.Version;
import dev.isorun.internal.runner.project.tool.BuildFacts;
import dev.isorun.internal.runner.results.TestResult;
import dev.isorun.internal.worker.protocol.TestId;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What one release of Surefire's providers calls a test in reports. An entry's names are its source
 * name, source text and qualified source name, then its name and name text; empty where it has
 * none.
 *
 * @param onPlatform whether the provider is that of the JUnit Platform
 */
record SurefireNames(Version version, boolean onPlatform) {
  private static final Pattern OUTERMOST_CLASS =
      Pattern.compile("\\[engine:[^]]*]/\\[(?:class|class-template|runner|suite):([^]%]+)]");

  /** Null if the facts are Gradle's. */
  static @Nullable SurefireNames of(BuildFacts execution) {
    return execution.has("plugin")
        ? new SurefireNames(
            new Version(execution.text("version")),
            execution.text("provider").endsWith("JUnitPlatformProvider"))
        : null;
  }

  boolean reportsReruns() {
    return !version.isBefore("2.18");
  }

  /** The class whose report holds the test. */
  String setOf(TestResult test) {
    Matcher outermost = OUTERMOST_CLASS.matcher(String.valueOf(test.uniqueId()));
    return (!onPlatform || foldsNestedClasses()) && outermost.lookingAt()
        ? outermost.group(1)
        : classOf(test);
  }

  List<String> ofSet(TestResult member) {
    String set = setOf(member);
    String text = set.equals(classOf(member)) ? classText(member) : "";
    return List.of(set, text, set, isSecondLine() ? set : "", "");
  }

  List<String> ofTest(TestResult test) {
    String own = classOf(test);
    String scope = scopeOf(test);
    String legacy = test.reportNames().legacyName();
    String name =
        legacy == null || test.info().goesByDisplayName()
            ? test.displayName()
            : legacy.replaceFirst("\\(\\)$", "");
    if (isSecondLine()) {
      // Its reporters cut the name at a parenthesis.
      String plain = onPlatform ? name.replace("()", "").replace('(', '{').replace(')', '}') : name;
      return List.of(own, "", own, plain + scope + "(" + own + ")", "");
    }
    String shown = test.displayName();
    if (legacy != null && test.invocation() != null) {
      String method = legacy.replaceFirst("(\\[\\d+])+$", "");
      shown = method + (shown.startsWith("[") ? "" : " ") + shown;
    }
    String nameText = !onPlatform || shown.equals(legacy) ? "" : shown + scope;
    if (onPlatform && foldsNestedClasses()) {
      String text = classText(test);
      return List.of(setOf(test), text.isEmpty() ? own : text, own, name + scope, nameText);
    }
    return List.of(own, classText(test), own, name + scope, nameText);
  }

  /** What tells a test's runs in several configs or cells apart. */
  private static String scopeOf(TestResult test) {
    return TestId.whole(null, "", test.config(), requireNonNullElse(test.cell(), Map.of()));
  }

  /** The class's display name, if it has one of its own. */
  private String classText(TestResult test) {
    String shown = test.reportNames().classDisplayName();
    return !onPlatform || shown == null || classOf(test).endsWith(shown) ? "" : shown;
  }

  private static String classOf(TestResult test) {
    return requireNonNullElse(test.className(), "isorun");
  }

  private boolean foldsNestedClasses() {
    return !version.isBefore("3.5.4");
  }

  /** Whether this is a 2.x, or one of the first milestones of 3, which report alike. */
  private boolean isSecondLine() {
    return version.isBefore("3") || version.text().matches("3\\.0\\.0-M[123]");
  }
}
