package dev.isorun.internal.runner.project.load;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.project.freshness.BuildCache;
import dev.isorun.internal.runner.project.freshness.QuickBuild;
import dev.isorun.internal.runner.project.gradle.GradleBuild;
import dev.isorun.internal.runner.project.maven.MavenBuild;
import dev.isorun.internal.runner.project.tool.BuildFacts;
import dev.isorun.internal.runner.project.tool.BuildFiles;
import dev.isorun.internal.runner.project.tool.BuildTool;
import dev.isorun.internal.runner.project.tool.ProjectRequest;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a Maven or Gradle project, as it is, into the modules to test. */
public final class Projects {
  private Projects() {}

  /**
   * Builds the project unless nothing changed since the last time. Modules without compiled tests
   * are left out.
   *
   * @param quick null unless the project is watched
   * @return empty if the build has work to do around the tests, for which it takes a {@link
   *     PausedBuild}
   * @throws UsageException if the root holds no build
   * @throws SetupException if the build fails
   */
  public static Optional<List<TestModule>> load(
      ProjectRequest request, @Nullable QuickBuild quick) {
    BuildTool tool = toolFor(request);
    BuildFacts facts =
        (quick == null
                ? new BuildCache(tool, request).recallOrAsk()
                : quick.recallOrAsk(tool, request))
            .ignoring(request.ignoredSettings());
    if (request.needsPause(facts)) {
      return Optional.empty();
    }
    if (request.runsTests()) {
      PausedBuild.sayLeftOut(facts, request.log());
    }
    List<TestModule> modules =
        tool.modules(facts).stream()
            .filter(module -> !module.scan().isEmpty() || module.hasSuiteFiles())
            .toList();
    tool.sayWhatIsLeftOut(facts);
    if (modules.isEmpty() && facts.has("skippedBy")) {
      request
          .log()
          .warn(
              "Surefire's %s is true, so the build runs no tests and nor does isorun. To have isorun take Surefire's place in a build, use its Maven extension"
                  .formatted(facts.text("skippedBy")));
    } else if (modules.isEmpty() && !request.build()) {
      request.log().warn("no tests are compiled in " + request.root() + ": leave out --no-build");
    }
    return Optional.of(modules);
  }

  public static boolean hasBuild(Path root) {
    return MavenBuild.isAt(root) || GradleBuild.isAt(root);
  }

  /** The directory of the whole build, of which this one may be a module. */
  public static Path topOf(Path root) {
    return MavenBuild.isAt(root)
        ? MavenBuild.reactorOf(root)
        : Stream.iterate(root, Objects::nonNull, Path::getParent)
            .filter(above -> BuildFiles.holdsAny(above, "settings.gradle", "settings.gradle.kts"))
            .findFirst()
            .orElse(root);
  }

  static BuildTool toolFor(ProjectRequest request) {
    if (MavenBuild.isAt(request.root())) {
      return new MavenBuild(request);
    }
    if (GradleBuild.isAt(request.root())) {
      return new GradleBuild(request);
    }
    throw new UsageException(
        request.root()
            + " holds no pom.xml, build.gradle or settings.gradle: name the directory of a Maven"
            + " or Gradle project or of a CMake build, or pass --class-path");
  }
}
