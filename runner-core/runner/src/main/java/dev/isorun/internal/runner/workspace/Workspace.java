package dev.isorun.internal.runner.workspace;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.clone.Cloner;
import dev.isorun.internal.fork.clone.Cloning;
import dev.isorun.internal.fork.clone.learn.Learner;
import dev.isorun.internal.fork.clone.setup.KeptSetUps;
import dev.isorun.internal.fork.clone.template.CloneLog;
import dev.isorun.internal.fork.clone.template.TemplatePool;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.touch.Touch;
import dev.isorun.internal.fork.touch.Touches;
import dev.isorun.internal.runner.affected.LoadedClasses;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import dev.isorun.internal.runner.faststart.FreshStarters;
import dev.isorun.internal.runner.project.freshness.QuickBuild;
import dev.isorun.internal.runner.project.tool.DaemonHome;
import dev.isorun.internal.runner.project.tool.ProjectRequest;
import dev.isorun.internal.runner.session.Session;
import dev.isorun.internal.runner.session.StateDirectory;
import dev.isorun.internal.runner.support.Cache;
import dev.isorun.internal.runner.support.Cancellation;
import dev.isorun.internal.runner.support.Digest;
import dev.isorun.internal.runner.support.FileStamps;
import dev.isorun.internal.runner.support.JvmFiles;
import dev.isorun.internal.runner.support.Log;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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
  private final QuickBuild quickBuild = new QuickBuild();
  private final Set<String> writtenByTests = ConcurrentHashMap.newKeySet();
  private final Map<List<Object>, String> archiveNames = new ConcurrentHashMap<>();
  private final LoadedClasses loadedClasses = new LoadedClasses();
  private @Nullable DaemonHome daemons;
  private @Nullable KeptSetUps setUps;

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

  /** For {@code watch}. */
  public void expectManyRuns() {
    templates.expectManyRuns();
    daemons = new DaemonHome();
    setUps = new KeptSetUps(this::stampOf, new SetUpStamps());
  }

  /** Has the next round of a watch run the build, and start every application. */
  public void startOver() {
    quickBuild.close();
    if (setUps != null) {
      setUps.clear();
    }
  }

  public QuickBuild quickBuild() {
    return quickBuild;
  }

  public LoadedClasses loadedClasses() {
    return loadedClasses;
  }

  /** The paths that forks have changed while the project was watched. The watcher empties it. */
  public Set<String> writtenByTests() {
    return writtenByTests;
  }

  /** The directory and the processes of one run. */
  Session newSession(Configuration configuration, Log log, Cancellation cancellation) {
    boolean fast = !configuration.options().isSet(Option.NO_FAST_START);
    FreshStarters fresh = new FreshStarters(cache, fast, archiveNames, log);
    CloneLog cloneLog = new CloneLog(log::debug, log::warn);
    return new Session(
        root,
        state,
        configuration.pool(),
        log,
        cancellation,
        configuration.options().all(Option.OVERLAP_AT),
        fresh,
        host ->
            fast
                ? new Cloner(host, templates, fresh, cloneLog, learning(configuration.options()))
                    .keeping(setUps)
                : Cloning.NONE);
  }

  /** Where methods are recorded, the project's classes get their probes as each fork loads them. */
  private Learner.@Nullable Options learning(Options options) {
    boolean probes = options.isSet(Option.AFFECTED) || options.isSet(Option.CHECK_AFFECTED);
    return options.isSet(Option.NO_LEARNING)
        ? null
        : new Learner.Options(state.internal("learned"), probes);
  }

  /**
   * Changes with whatever a template of this JVM has loaded, or read as its settings. In the
   * project and the class path's directories only what it has touched counts, so that it outlives
   * an edit.
   */
  private String stampOf(Jvm jvm, @Nullable Touches touched) {
    List<Path> files = new ArrayList<>(JvmFiles.of(jvm));
    files.addAll(FileStamps.linkedFrom(files));
    Digest digest = new Digest();
    Path own = state.path().toAbsolutePath().normalize();
    if (touched != null && !touched.all().contains(Touch.EVERYTHING)) {
      List<Path> directories = files.stream().filter(Files::isDirectory).toList();
      files.removeAll(directories);
      List<String> trees =
          Stream.concat(directories.stream(), Stream.of(root))
              .flatMap(tree -> Stream.of(tree.toAbsolutePath().normalize(), FileTrees.real(tree)))
              .map(tree -> tree + "/")
              .distinct()
              .toList();
      digest.addAll(trees);
      for (Touch touch : touched.all()) {
        if (touch.kind().isShared()
            && !touch.name().startsWith(own + "/")
            && trees.stream().anyMatch(touch.name()::startsWith)) {
          digest.add(stampOf(touch));
        }
      }
    }
    files.addAll(JvmFiles.namedByProperties(jvm));
    files.add(jvm.jdk().java());
    files.forEach(
        file -> digest.add(Long.toString(FileStamps.of(file, own::equals, (path, at) -> {}))));
    return digest.hex();
  }

  private static String stampOf(Touch touch) {
    File file = new File(touch.name());
    if (file.isFile()) {
      return Long.toString(FileStamps.of(file.toPath()));
    }
    String[] names = touch.kind() == Touch.Kind.LISTED ? file.list() : null;
    return names == null
        ? Boolean.toString(file.exists())
        : new TreeSet<>(List.of(names)).toString();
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
        daemons,
        log);
  }

  @Override
  public void close() {
    quickBuild.close();
    templates.close();
    if (daemons != null) {
      daemons.close();
    }
  }
}
