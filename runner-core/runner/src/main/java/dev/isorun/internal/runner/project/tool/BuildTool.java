package dev.isorun.internal.runner.project.tool;

import dev.isorun.internal.fork.os.OperatingSystem;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.support.Digest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Maven or Gradle, set up for one request. */
public interface BuildTool {
  /** The longest that a build, or the wait for another run's build, may take. */
  Duration LIMIT = Duration.ofHours(2);

  /**
   * Has a build wait at each of its test executions, as {@code PausedBuild} describes.
   *
   * @param directory for the files that the two share
   * @param integration whether to go on to the tests that need the packaged project
   */
  record Pause(Path directory, boolean integration) {
    /** The words before its command. It has to outlive a Ctrl-C, to stop its services. */
    public static List<String> wrapper(@Nullable Pause pause) {
      return pause == null ? List.of() : OperatingSystem.CURRENT.detaching();
    }

    /** It lasts as long as its tests, each of which has a limit of its own. */
    public static Duration limit(@Nullable Pause pause) {
      return pause == null ? LIMIT : Duration.ofDays(7);
    }
  }

  String name();

  /** The top directory of the whole build, which may be above the requested one. */
  Path top();

  /** What the request adds to the tool's command line. Each list has an answer of its own. */
  List<String> arguments();

  /** Adds what decides the answer and lies outside the project: the program and its JDK. */
  void identify(Digest digest);

  /**
   * Builds, and appends {@link BuildFacts} to an existing file. Unless it is to pause, it may stop
   * as soon as it finds that the request needs that, and then adds the fact {@code abandoned}.
   *
   * @throws dev.isorun.internal.fork.base.SetupException with the tool's own words if the build
   *     fails
   */
  void build(Path answer, @Nullable Pause pause);

  /** The modules that the facts describe. */
  List<TestModule> modules(BuildFacts facts);

  /** Names the tests that the facts leave out. */
  void sayWhatIsLeftOut(BuildFacts facts);

  /** The module of one execution or task, at which the build has paused. */
  TestModule pausedAt(BuildFacts section);
}
