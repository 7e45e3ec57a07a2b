package dev.isorun.internal.runner.workspace;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.clone.Cloner;
import dev.isorun.internal.fork.clone.Cloning;
import dev.isorun.internal.fork.clone.template.CloneLog;
import dev.isorun.internal.fork.clone.template.TemplatePool;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import dev.isorun.internal.runner.faststart.FreshStarters;
import dev.isorun.internal.runner.project.tool.ProjectRequest;
import dev.isorun.internal.runner.session.Session;
import dev.isorun.internal.runner.session.StateDirectory;
import dev.isorun.internal.runner.support.Cache;
import dev.isorun.internal.runner.support.Cancellation;
import dev.isorun.internal.runner.support.FileStamps;
import dev.isorun.internal.runner.support.JvmFiles;
import dev.isorun.internal.runner.support.Log;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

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
  private final TemplatePool templates;

  /** Starts nothing until a run needs it. */
  public Workspace(Path root, StateDirectory state) {
    this.root = root;
    this.state = state;
    this.cache = Cache.locate(state.cache());
    this.templates = new TemplatePool(state.internal(""), this::stampOf);
  }

  public Cache cache() {
    return cache;
  }

  /** The directory and the processes of one run. */
  Session newSession(Configuration configuration, Log log, Cancellation cancellation) {
    boolean fast = !configuration.options().isSet(Option.NO_FAST_START);
    FreshStarters fresh = new FreshStarters(cache, fast, log);
    CloneLog cloneLog = new CloneLog(log::debug, log::warn);
    return new Session(
        root,
        state,
        configuration.pool(),
        log,
        cancellation,
        configuration.options().all(Option.OVERLAP_AT),
        fresh,
        host -> fast ? new Cloner(host, templates, fresh, cloneLog) : Cloning.NONE);
  }

  /** Changes with whatever a template of this JVM may have loaded, or read as its settings. */
  private String stampOf(Jvm jvm) {
    List<Path> files = new ArrayList<>(JvmFiles.of(jvm));
    files.addAll(FileStamps.linkedFrom(files));
    files.addAll(JvmFiles.namedByProperties(jvm));
    files.add(jvm.jdk().java());
    Path own = state.path().toAbsolutePath().normalize();
    return files.stream()
        .map(file -> FileStamps.of(file, own::equals, (path, changedAt) -> {}))
        .toList()
        .toString();
  }

  /** What one run asks of the build. The arguments are those of {@link ProjectRequest}. */
  ProjectRequest buildRequest(Options options, boolean runsTests, boolean allTests, Log log) {
    return new ProjectRequest(
        FileTrees.real(root),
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
  public void close() {
    templates.close();
  }
}
