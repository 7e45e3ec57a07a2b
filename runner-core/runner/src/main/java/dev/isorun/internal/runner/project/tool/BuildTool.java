package dev.isorun.internal.runner.project.tool;

import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.project.load.PausedBuild;
import dev.isorun.internal.runner.support.Digest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Maven or Gradle, set up for one request. */
public interface BuildTool {
  /** The longest that a build, or the wait for another run's build, may take. */
  Duration LIMIT = Duration.ofHours(2);

  String name();

  /** The top directory of the whole build, which may be above the requested one. */
  Path top();

  /** What the request adds to the tool's command line. Each list has an answer of its own. */
  List<String> arguments();

  /** Adds what decides the answer and lies outside the project: the program and its JDK. */
  void identify(Digest digest);

  /**
   * Builds, and appends {@link BuildFacts} to an existing file. Where the request is for all tests,
   * it may stop as soon as it finds a step that follows them, and then adds the fact {@code
   * abandoned}.
   *
   * @throws dev.isorun.internal.fork.base.SetupException with the tool's own words if the build
   *     fails
   */
  void ask(Path answer);

  /**
   * Builds as {@link PausedBuild} describes, with the files that it names in {@code directory}.
   *
   * @param integration whether to go on to the tests that need the packaged project
   * @throws dev.isorun.internal.fork.base.SetupException as {@link #ask} does
   */
  void runPausing(Path answer, Path directory, boolean integration);

  /** The modules that the facts describe. Says which tests they leave out. */
  List<TestModule> modules(BuildFacts facts);

  /** Names the tests that the facts leave out, as {@link #modules} does. */
  void sayWhatIsLeftOut(BuildFacts facts);

  /** The module of one execution or task, at which the build has paused. */
  TestModule pausedAt(BuildFacts section);
}
