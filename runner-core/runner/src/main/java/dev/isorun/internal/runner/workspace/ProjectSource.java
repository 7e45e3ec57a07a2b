package dev.isorun.internal.runner.workspace;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import dev.isorun.internal.runner.handover.Handover;
import dev.isorun.internal.runner.plan.PlanRequest;
import dev.isorun.internal.runner.project.BundledSuite;
import dev.isorun.internal.runner.project.CTestTest;
import dev.isorun.internal.runner.project.JavaAgents;
import dev.isorun.internal.runner.project.PlainClassPath;
import dev.isorun.internal.runner.project.Project;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.project.cmake.CMakeBuild;
import dev.isorun.internal.runner.project.frameworks.Frameworks;
import dev.isorun.internal.runner.project.freshness.OwnFiles;
import dev.isorun.internal.runner.project.freshness.QuickBuild;
import dev.isorun.internal.runner.project.load.Projects;
import dev.isorun.internal.runner.project.maven.MavenBuild;
import dev.isorun.internal.runner.project.tool.ProjectRequest;
import dev.isorun.internal.runner.support.Cache;
import dev.isorun.internal.runner.support.Log;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where a command's tests come from: a build, a class path, or a suite in isorun.jar. */
record ProjectSource(Path root, Options options) {
  /**
   * Whether the tests come from isorun.jar, and have nothing to do with the directory's project.
   */
  boolean isBundled() {
    return options.has(Option.SUITE) || options.has(Option.CASES);
  }

  /** Whether they are CTest's. Maven and Gradle come first, as they may drive CMake themselves. */
  boolean isCMake() {
    return !isBundled()
        && Stream.of(Option.CLASS_PATH, Option.SCAN, Option.BUILD_FACTS, Option.GTEST)
            .noneMatch(options::has)
        && (options.has(Option.PRESET) || (CMakeBuild.isAt(root) && !Projects.hasBuild(root)));
  }

  boolean isNativeSuite() {
    String suite = options.find(Option.SUITE);
    return suite != null && BundledSuite.named(suite).isNative();
  }

  /**
   * Whether Maven is to go on to its integration tests, for which it takes a {@link PausedBuild}.
   */
  boolean runsIntegrationTests() {
    return options.isSet(Option.INTEGRATION)
        && !isBundled()
        && Stream.of(Option.CLASS_PATH, Option.SCAN, Option.BUILD_FACTS).noneMatch(options::has)
        && MavenBuild.isAt(root);
  }

  List<Path> reportFiles() {
    return options.given().stream()
        .filter(given -> given.option().group == Option.Group.REPORTS)
        .map(given -> Path.of(given.text()))
        .toList();
  }

  /**
   * Builds it if need be. With programs or GoogleTest binaries to run, a directory needs no build
   * and no class path. Empty if the tests have to come from a {@link PausedBuild}.
   *
   * @param quick null unless the project is watched, in which case no coverage is measured
   */
  Optional<Project> load(PlanRequest wanted, ProjectRequest request, @Nullable QuickBuild quick) {
    Cache cache = request.cache();
    Log log = request.log();
    boolean hasClassPath = options.has(Option.CLASS_PATH) || options.has(Option.SCAN);
    Path handover = options.find(Option.BUILD_FACTS);
    if (handover != null) {
      return Optional.of(Handover.take(handover).project(root, request));
    }
    if (isBundled()) {
      String suite = options.find(Option.SUITE);
      if (hasClassPath || (suite != null && options.has(Option.CASES))) {
        throw new UsageException("name only one of --suite, --cases and --class-path");
      }
      TestModule module =
          suite == null
              ? BundledSuite.TUNING.library(root, cache)
              : BundledSuite.named(suite).module(root, cache);
      return Optional.of(new Project(root, List.of(module)));
    }
    if (hasClassPath) {
      TestModule module =
          PlainClassPath.module(
              root, options.all(Option.CLASS_PATH), options.all(Option.SCAN), log);
      return Optional.of(completed(List.of(module), request));
    }
    if (isCMake()) {
      List<CTestTest> tests =
          CMakeBuild.load(request, options.find(Option.PRESET), options.find(Option.BUILD_CONFIG));
      return Optional.of(new Project(root, List.of(), Project.Part.WHOLE, tests));
    }
    OwnFiles.note(request.stateDirectory(), reportFiles());
    boolean hasPrograms = !wanted.programs().isEmpty() || !wanted.googleTests().isEmpty();
    if (options.has(Option.GTEST) || (hasPrograms && !Projects.hasBuild(root))) {
      return Optional.of(new Project(root, List.of()));
    }
    if (!Projects.hasBuild(root)) {
      CMakeBuild.explainIfNear(root);
    }
    if (options.isSet(Option.INTEGRATION)) {
      log.warn("--integration is for Maven: name a Gradle task that check leaves out with --task");
    }
    return Projects.load(request, quick)
        .map(
            modules ->
                quick == null
                    ? modules
                    : modules.stream().map(JavaAgents::withoutCoverage).toList())
        .map(modules -> completed(modules, request));
  }

  private Project completed(List<TestModule> modules, ProjectRequest request) {
    return new Project(
        root, modules.stream().map(module -> Frameworks.complete(module, request)).toList());
  }
}
