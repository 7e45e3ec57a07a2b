package dev.isorun.internal.runner.workspace;

import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import dev.isorun.internal.runner.faststart.CloningStarters;
import dev.isorun.internal.runner.faststart.FreshStarters;
import dev.isorun.internal.runner.project.tool.ProjectRequest;
import dev.isorun.internal.runner.session.Session;
import dev.isorun.internal.runner.session.StateDirectory;
import dev.isorun.internal.runner.support.Cache;
import dev.isorun.internal.runner.support.Cancellation;
import dev.isorun.internal.runner.support.Log;
import java.nio.file.Path;

/**
 * A project that is kept ready to run tests: its build, its discovered tests, its templates and the
 * caches behind them. One {@link Run} at a time borrows it, and ending that run ends none of these.
 *
 * <p>Nothing is reused on trust. The build's answer, each discovery and each template is checked
 * against the files that it came from, so a run sees every edit that was made before it began.
 */
public final class Workspace implements AutoCloseable {
  private final Path root;
  private final StateDirectory state;
  private final Cache cache;

  /** Starts nothing until a run needs it. */
  public Workspace(Path root, StateDirectory state) {
    this.root = root;
    this.state = state;
    this.cache = Cache.locate(state.cache());
  }

  public Cache cache() {
    return cache;
  }

  /** The directory and the processes of one run. */
  Session newSession(Configuration configuration, Log log, Cancellation cancellation) {
    boolean fast = !configuration.options().isSet(Option.NO_FAST_START);
    return new Session(
        root,
        state,
        configuration.pool(),
        log,
        cancellation,
        host -> {
          FreshStarters fresh = new FreshStarters(cache, fast, host.directory(), log);
          return fast ? new CloningStarters(fresh, host, log) : fresh;
        });
  }

  /** What one run asks of the build. The arguments are those of {@link ProjectRequest}. */
  ProjectRequest buildRequest(Options options, boolean runsTests, boolean allTests, Log log) {
    return new ProjectRequest(
        root,
        state.path(),
        cache,
        options.all(Option.BUILD_ARG),
        options.all(Option.PROPERTY),
        options.all(Option.PROFILES),
        options.all(Option.TASK),
        options.all(Option.IGNORE_SETTING),
        !options.isSet(Option.NO_BUILD),
        runsTests,
        allTests,
        log);
  }

  @Override
  public void close() {}
}
