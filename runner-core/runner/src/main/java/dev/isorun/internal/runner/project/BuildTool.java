package dev.isorun.internal.runner.project;

import dev.isorun.internal.runner.support.Digest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Maven or Gradle, set up for one request. */
interface BuildTool {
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
   * Builds, and appends {@link BuildFacts} to an existing file.
   *
   * @throws dev.isorun.internal.fork.base.SetupException with the tool's own words if the build
   *     fails
   */
  void ask(Path answer);

  /** The modules that the facts describe. Warns of each setting that they cannot carry. */
  List<TestModule> modules(BuildFacts facts);
}
