package dev.isorun.internal.runner.project.frameworks;

import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.project.UnsupportedSettingException;
import dev.isorun.internal.runner.project.Version;
import dev.isorun.internal.runner.project.tool.BuildFiles;
import dev.isorun.internal.runner.project.tool.ProjectRequest;
import dev.isorun.internal.worker.buildtool.BuildSettings;
import java.nio.file.Path;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What isorun cannot honour, and learns only from a module's jars and suite files. */
final class Refusals {
  private static final Pattern TAG = Pattern.compile("<(suite|test)\\s[^>]*>");

  private Refusals() {}

  /**
   * Supplying these jars must not turn a build that cannot start its tests into one that passes.
   */
  static void checkSupplied(
      TestModule module, Set<FrameworkJar> supplied, Version platform, ProjectRequest request) {
    BuildSettings build = module.buildSettings();
    boolean launcher = supplied.contains(FrameworkJar.LAUNCHER);
    if (build.uses(BuildSettings.Provider.GRADLE_PLATFORM)
        && !request.ignoredSettings().contains("testRuntimeOnly")) {
      boolean lacksLauncher = launcher && !new Version(build.text("gradle")).isBefore("9");
      if (lacksLauncher || supplied.contains(FrameworkJar.JUPITER_ENGINE)) {
        FrameworkJar lacking = lacksLauncher ? FrameworkJar.LAUNCHER : FrameworkJar.JUPITER_ENGINE;
        throw new UnsupportedSettingException(
            "Gradle cannot run the tests of %s without %s"
                .formatted(module.workingDirectory(), lacking.artifact()),
            "Add it to testRuntimeOnly, or have isorun supply it: --ignore-setting testRuntimeOnly");
      }
    }
    if (launcher
        && !platform.isBefore("6")
        && build.text("jars").matches("(?s).*surefire-junit-platform-(2\\.|3\\.0\\.0-M[123]).*")
        && !request.ignoredSettings().contains("version")) {
      throw new UnsupportedSettingException(
          "the Surefire of %s has a launcher that cannot run JUnit %s"
              .formatted(module.workingDirectory(), platform),
          "Use Surefire 3, or have isorun supply a launcher: --ignore-setting version");
    }
  }

  /** Another release of a test framework could give another verdict than the build's. */
  static void checkStandIn(
      TestModule module, FrameworkJar framework, Path old, ProjectRequest request) {
    String setting = "old-" + framework.artifact();
    boolean hasBuild = !module.buildSettings().list("providers").isEmpty();
    if (hasBuild && !request.ignoredSettings().contains(setting)) {
      throw new UnsupportedSettingException(
          "isorun cannot run the tests of %s on %s"
              .formatted(module.workingDirectory(), old.getFileName()),
          "Upgrade it, or let a later release stand in: --ignore-setting " + setting);
    }
  }

  static void checkSuiteFiles(TestModule module, ProjectRequest request) {
    for (String file : module.buildSettings().list(BuildSettings.SUITE_FILES)) {
      String xml =
          BuildFiles.textOf(module.workingDirectory().resolve(file))
              .replaceAll("(?s)<!--.*?-->", "");
      String tags =
          TAG.matcher(xml).results().map(MatchResult::group).collect(Collectors.joining());
      if (has(tags, "time-out", "0*[1-9]") && has(tags, "parallel", "tests")) {
        refuse(
            module,
            request,
            "time-out",
            "in " + file + " it limits each whole <test>, which isorun spreads over many JVMs");
      }
      if (has(tags, "junit", "true")) {
        refuse(module, request, "junit", "in " + file + " it has TestNG run JUnit's tests");
      }
    }
  }

  private static boolean has(String tags, String attribute, String value) {
    return Pattern.compile("\\s" + attribute + "\\s*=\\s*[\"']" + value).matcher(tags).find();
  }

  private static void refuse(
      TestModule module, ProjectRequest request, String setting, String why) {
    if (!request.ignoredSettings().contains(setting)) {
      throw UnsupportedSettingException.of(module.name(), setting, why);
    }
  }
}
