package dev.isorun.internal.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.NativeText;
import dev.isorun.internal.fork.base.ShellWords;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.TestRun;
import dev.isorun.internal.runner.config.ConfigFile;
import dev.isorun.internal.runner.config.Isolation;
import dev.isorun.internal.runner.config.Selection;
import dev.isorun.internal.runner.console.Terminal;
import dev.isorun.internal.runner.faststart.FastStart;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.plan.PlanRequest;
import dev.isorun.internal.runner.plan.Planner;
import dev.isorun.internal.runner.plan.Shard;
import dev.isorun.internal.runner.project.Project;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.results.RunInfo;
import dev.isorun.internal.runner.schedule.DefaultParallelism;
import dev.isorun.internal.runner.select.TestFilter;
import dev.isorun.internal.runner.session.Session;
import dev.isorun.internal.runner.session.StateDirectory;
import dev.isorun.internal.runner.support.Cache;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What a command has once its options are read: a terminal, a session, and a way to the plan. */
final class Workbench implements AutoCloseable {
  private static final int MOST_JOBS = 4096;

  final long startedAt = System.nanoTime();
  final Path root;
  final Terminal terminal;
  final PlanRequest request;
  final Session session;

  private final Instant startTime = Instant.now();
  private final PlanOptions options;
  private final Cache cache;
  private @Nullable Project project;

  /** {@code stdoutIsData} is asked once the config file has been read. */
  Workbench(PlanOptions options, @Nullable Path path, BooleanSupplier stdoutIsData) {
    this.options = options;
    this.root = root(path);
    ConfigFile file =
        options.project.isBundled() && options.project.configFile == null
            ? ConfigFile.EMPTY
            : FileOptions.read(options.command, root, options.project.configFile);
    this.terminal = options.output.terminal(stdoutIsData.getAsBoolean());
    if (options.jobs != null) {
      Numbers.within("--jobs", options.jobs, 1, MOST_JOBS);
    }
    this.request =
        new PlanRequest(
            options.project.defaults().then(file.settings()).then(options.settings.settings()),
            options.selection.or(file.selection()),
            file.overrides(),
            file.configs(),
            options.selection.configs,
            options.project.programs(file),
            options.settings.matrixOver(file.matrix()));
    StateDirectory state = options.state.of(root);
    this.cache = Cache.locate(state.path());
    this.session =
        new Session(
            root,
            state,
            options.pool(),
            terminal,
            directory -> new FastStart(cache, !options.project.noFastStart, directory, terminal));
    Interrupts.onInterrupt(session.host()::cancel);
  }

  /** A build file stands for its directory. */
  static Path root(@Nullable Path path) {
    Path root = requireNonNullElse(path, Path.of("")).toAbsolutePath().normalize();
    if (Files.isRegularFile(root) && root.toString().matches(".*(pom\\.xml|\\.gradle(\\.kts)?)")) {
      return requireNonNull(root.getParent());
    }
    NativeText.check(root.toString(), "the path " + root);
    if (!Files.isDirectory(root)) {
      throw new UsageException(
          root
              + " is not a directory: name a Maven or Gradle project, or select tests with --test");
    }
    return root;
  }

  /** Builds it if need be. */
  Project project() {
    if (project == null) {
      boolean hasPrograms = !request.programs().isEmpty();
      project =
          Interrupts.interruptibly(
              () -> options.project.load(root, session.state(), cache, terminal, hasPrograms));
    }
    return project;
  }

  int jobs() {
    return options.jobs != null
        ? options.jobs
        : DefaultParallelism.byDefault(project(), request.settings());
  }

  Plan plan() {
    return plan(request);
  }

  Plan plan(PlanRequest wanted) {
    Planner planner = new Planner(session, wanted);
    return planner.plan(project(), jobs());
  }

  /** A run of this plan, not yet begun. */
  TestRun run(Plan plan, @Nullable Shard shard) {
    Isolation isolation = request.settings().isolation();
    if (isolation == null) {
      List<TestModule> modules = project().modules();
      boolean perClass = !modules.isEmpty() && modules.stream().allMatch(TestModule::forkPerClass);
      isolation = perClass ? Isolation.CLASS : Isolation.METHOD;
    }
    RunInfo info =
        new RunInfo(
            startTime.toString(),
            0,
            false,
            isolation.label(),
            jobs(),
            plan.hash(),
            shard == null ? null : shard.toString(),
            RecordedArgs.of(options.command, root));
    return new TestRun(session, plan, info, startedAt, reproArgs());
  }

  /** What {@code isorun repro} needs, from this directory, to find the last results. */
  List<String> reproArgs() {
    Path here = Path.of("").toAbsolutePath();
    Path state = session.state().path();
    if (state.equals(here.resolve(StateDirectory.DEFAULT_NAME))) {
      return List.of();
    }
    return List.of(
        "--state-dir",
        (state.startsWith(here) && !state.equals(here) ? here.relativize(state) : state)
            .toString());
  }

  /** Says that nothing matched, and returns the exit code for it. */
  int noTests() {
    Selection selection = request.selection();
    terminal.error(
        selection.equals(Selection.ALL) && request.onlyConfigs().isEmpty()
            ? "no tests found. By default their classes are named Test*, *Test, *Tests or *TestCase; name others with --test"
            : "no test matched"
                + (selection.tests().isEmpty()
                    ? ""
                    : " " + ShellWords.join(selection.tests()).replace(TestFilter.exactly(""), ""))
                + ". `isorun list` shows the ids");
    return ExitCode.NO_TESTS;
  }

  @Override
  public void close() {
    terminal.status("");
    session.close();
  }
}
