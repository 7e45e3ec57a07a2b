package dev.isorun.internal.cli;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.config.ConfigFile;
import dev.isorun.internal.runner.config.Program;
import dev.isorun.internal.runner.config.Settings;
import dev.isorun.internal.runner.project.BundledSuite;
import dev.isorun.internal.runner.project.Frameworks;
import dev.isorun.internal.runner.project.PlainClassPath;
import dev.isorun.internal.runner.project.Project;
import dev.isorun.internal.runner.project.ProjectRequest;
import dev.isorun.internal.runner.project.Projects;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.session.StateDirectory;
import dev.isorun.internal.runner.support.Cache;
import dev.isorun.internal.runner.support.Log;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where the tests come from. */
final class ProjectOptions {
  @Option(
      names = {"--class-path", "-cp"},
      paramLabel = "CP",
      description =
          "Run this class path instead of a build. DIR/* takes a directory's jars, and @FILE reads it from a file.")
  List<String> classPath = new ArrayList<>();

  @Option(
      names = "--scan",
      paramLabel = "DIR_OR_JAR",
      description = "Where the tests are. Default: every directory on the class path.")
  List<Path> scan = new ArrayList<>();

  @Option(
      names = "--suite",
      paramLabel = "NAME",
      description = "Run a bundled suite instead of a build: tuning or transport.")
  @Nullable String suite;

  @Option(names = TuningCases.OPTION, hidden = true)
  @Nullable Path cases;

  @Option(names = "--build-arg", paramLabel = "ARG", description = "Passed to Maven or Gradle.")
  List<String> buildArgs = new ArrayList<>();

  @Option(names = "--no-build", description = "Use what is compiled.")
  boolean noBuild;

  @Option(
      names = "--no-fast-start",
      description = "Start forks with no archive and no tuning flags.")
  boolean noFastStart;

  @Option(
      names = "--config-file",
      paramLabel = "FILE",
      description = "Default: isorun.toml in the project, if it is there.")
  @Nullable Path configFile;

  /**
   * Whether the tests come from isorun.jar, and have nothing to do with the directory's project.
   */
  boolean isBundled() {
    return suite != null || cases != null;
  }

  boolean isNativeSuite() {
    return suite != null && BundledSuite.named(suite).isNative();
  }

  /** What lies beneath all the user's settings. */
  Settings defaults() {
    return isNativeSuite() ? Settings.JSIG : Settings.NONE;
  }

  /** The config file's programs, or those that stand for tuning cases. */
  List<Program> programs(ConfigFile file) {
    return cases == null ? file.programs() : TuningCases.programs(cases);
  }

  /** {@code programsSuffice} lets a directory with neither a build nor a class path pass. */
  Project load(Path root, StateDirectory state, Cache cache, Log log, boolean programsSuffice) {
    if (isBundled()) {
      if (!classPath.isEmpty() || !scan.isEmpty() || (suite != null && cases != null)) {
        throw new UsageException("name only one of --suite, --cases and --class-path");
      }
      return new Project(
          root,
          List.of(
              suite == null
                  ? BundledSuite.TUNING.library(root, cache)
                  : BundledSuite.named(suite).module(root, cache)));
    }
    ProjectRequest request =
        new ProjectRequest(root, state.path(), cache, buildArgs, !noBuild, log);
    List<TestModule> modules;
    if (!classPath.isEmpty() || !scan.isEmpty()) {
      modules = List.of(PlainClassPath.module(root, classPath, scan, log));
    } else if (programsSuffice && !Projects.hasBuild(root)) {
      modules = List.of();
    } else {
      modules = Projects.load(request).modules();
    }
    return new Project(root, modules.stream().map(m -> Frameworks.complete(m, request)).toList());
  }
}
