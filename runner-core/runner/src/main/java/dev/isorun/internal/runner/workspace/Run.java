package dev.isorun.internal.runner.workspace;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.NativeText;
import dev.isorun.internal.fork.base.ShellWords;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.clone.Start;
import dev.isorun.internal.fork.launch.LaunchChoice;
import dev.isorun.internal.fork.launch.ResourcePool;
import dev.isorun.internal.fork.model.Needs;
import dev.isorun.internal.fork.model.RankNeeds;
import dev.isorun.internal.fork.process.ForkHost;
import dev.isorun.internal.runner.config.ConfigFile;
import dev.isorun.internal.runner.config.GoogleTestEntry;
import dev.isorun.internal.runner.config.Isolation;
import dev.isorun.internal.runner.config.Matrix;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import dev.isorun.internal.runner.config.Program;
import dev.isorun.internal.runner.config.Selection;
import dev.isorun.internal.runner.config.Settings;
import dev.isorun.internal.runner.config.Shard;
import dev.isorun.internal.runner.console.Terminal;
import dev.isorun.internal.runner.faststart.CloningStarters;
import dev.isorun.internal.runner.faststart.FreshStarters;
import dev.isorun.internal.runner.handover.GradleAnswer;
import dev.isorun.internal.runner.handover.SurefireAnswer;
import dev.isorun.internal.runner.handover.SurefireNames;
import dev.isorun.internal.runner.plan.Criteria;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.plan.PlanRequest;
import dev.isorun.internal.runner.plan.Planner;
import dev.isorun.internal.runner.plan.Sharding;
import dev.isorun.internal.runner.plan.Variant;
import dev.isorun.internal.runner.project.Project;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.project.load.PausedBuild;
import dev.isorun.internal.runner.project.tool.ProjectRequest;
import dev.isorun.internal.runner.repro.BuildValues;
import dev.isorun.internal.runner.repro.RecordedArgs;
import dev.isorun.internal.runner.results.Journal;
import dev.isorun.internal.runner.results.ResultsFile;
import dev.isorun.internal.runner.results.RunInfo;
import dev.isorun.internal.runner.results.RunVerdict;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.results.StoredResults;
import dev.isorun.internal.runner.schedule.DefaultParallelism;
import dev.isorun.internal.runner.schedule.WholeOutput;
import dev.isorun.internal.runner.session.Session;
import dev.isorun.internal.runner.session.StateDirectory;
import dev.isorun.internal.runner.session.WorkerStarters;
import dev.isorun.internal.runner.support.Cache;
import dev.isorun.internal.runner.support.Cancellation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What every command that forks needs: its options merged with isorun.toml, a session and plans.
 */
public final class Run implements AutoCloseable {
  public static final String CONFIG_FILE = "isorun.toml";

  public final long startedAt = System.nanoTime();
  public final RequestContext caller;
  public final Path root;

  /** The caller's options alone. */
  public final Options given;

  /** The caller's options, with the config file's for those that it leaves out. */
  public final Options options;

  public final Terminal terminal;
  public final PlanRequest request;
  public final Session session;

  private final Instant startTime = Instant.now();
  private final ProjectSource source;
  private final Cache cache;
  private @Nullable Project project;
  private @Nullable PausedBuild pausedBuild;
  private boolean runsTests = true;
  private boolean allTests;

  /** Whether the current part of a paused build has given tests, and so must stay as it is. */
  private boolean partInUse;

  /** {@code terminalFor} is given the merged options. */
  public Run(
      @Nullable Path path,
      Options given,
      RequestContext caller,
      Function<Options, Terminal> terminalFor) {
    this.caller = caller;
    this.root = root(path);
    this.given = given;
    if (given.isSet(Option.NO_FAST_START) && given.find(Option.START) == Start.CLONE) {
      throw new UsageException(
          "--no-fast-start means --start fresh: leave out one of it and --start clone");
    }
    ConfigFile file = configFile(new ProjectSource(root, given));
    this.options = file.options().overriddenBy(given);
    this.source = new ProjectSource(root, options);
    this.terminal = terminalFor.apply(options);
    this.request = planRequest(file);
    StateDirectory state = StateDirectory.of(root, options);
    this.cache = Cache.locate(state.cache());
    this.session =
        new Session(root, state, pool(), terminal, caller.cancellation(), this::starters);
  }

  private WorkerStarters starters(ForkHost host) {
    boolean fast = !options.isSet(Option.NO_FAST_START);
    FreshStarters fresh = new FreshStarters(cache, fast, host.directory(), terminal);
    return fast ? new CloningStarters(fresh, host, terminal) : fresh;
  }

  /** The caller's options over the config file's, for what is needed before there is a context. */
  public static Options configured(@Nullable Path path, Options given) {
    return configFile(new ProjectSource(root(path), given)).options().overriddenBy(given);
  }

  /** Where the last results of this project are. */
  public static StateDirectory state(@Nullable Path path, Options given) {
    return StateDirectory.of(root(path), configured(path, given));
  }

  /** A build file stands for its directory. */
  public static Path root(@Nullable Path path) {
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

  public static ConfigFile configFile(ProjectSource source) {
    Path named = source.options().find(Option.CONFIG_FILE);
    Path usual = source.root().resolve(CONFIG_FILE);
    return named == null && (source.isBundled() || !Files.exists(usual))
        ? ConfigFile.EMPTY
        : ConfigFile.read(requireNonNullElse(named, usual));
  }

  private PlanRequest planRequest(ConfigFile file) {
    Settings defaults = Settings.NONE.with(Option.JSIG, source.isNativeSuite() ? true : null);
    // The build's reruns would hide the rate of failures.
    defaults = defaults.with(Option.RETRIES, options.get(Option.REPEAT, 1) > 1 ? 0 : null);
    Matrix matrix =
        file.matrix().withPairwise(options.get(Option.PAIRWISE, file.matrix().pairwise()));
    Path cases = options.find(Option.CASES);
    Integer ranks = options.find(Option.RANKS);
    List<GoogleTestEntry> binaries =
        GoogleTestEntry.ofFiles(
            given.all(Option.GTEST),
            root,
            Settings.NONE.withNeeds(
                ranks == null ? Needs.NONE : Needs.of(RankNeeds.exactly(ranks))));
    List<Program> programs = binaries.isEmpty() ? file.programs() : List.of();
    return new PlanRequest(
        defaults.then(Settings.of(file.options())).then(Settings.of(given)),
        Selection.of(file.options()).then(Selection.of(given)),
        file.overrides(),
        file.configs(),
        given.all(Option.CONFIG),
        cases == null ? programs : caller.environment().tuningCases().apply(cases),
        binaries.isEmpty() ? file.googleTests() : binaries,
        matrix.then(given.all(Option.MATRIX).stream().reduce(Matrix.NONE, Matrix::then)));
  }

  private ResourcePool pool() {
    String hosts = options.find(Option.HOSTS);
    // Asking for local by name sets aside the hosts of a config file or of a recorded run.
    LaunchChoice choice =
        "local".equals(options.find(Option.LAUNCHER))
            ? LaunchChoice.LOCAL
            : new LaunchChoice(
                options.get(Option.LAUNCHER, "local"),
                options.all(Option.LAUNCHER_ARG),
                hosts == null ? List.of() : List.of(hosts.split(",")),
                options.find(Option.HOSTFILE),
                options.find(Option.MPIRUN));
    List<String> resources =
        options.all(Option.RESOURCES).stream()
            .flatMap(list -> Arrays.stream(list.split(",")))
            .toList();
    ResourcePool pool =
        new ResourcePool(choice, options.find(Option.RANKS), options.find(Option.GPUS), resources);
    if (source.isNativeSuite()) {
      pool.useSuiteDefaults();
    }
    return pool;
  }

  public Plan plan() {
    return plan(request);
  }

  /**
   * As {@link #plan()}, for a caller that runs no test, so that none of their services is needed.
   */
  public Plan planToList() {
    runsTests = false;
    return plan();
  }

  /** As {@link #plan()}. If that is every test, the build's steps after the tests run too. */
  public Plan planForBuildsVerdict() {
    allTests =
        request.selection().equals(Selection.ALL)
            && request.onlyConfigs().isEmpty()
            && !options.isSet(Option.NO_BUILD)
            && options.get(Option.SHARD, new Shard(1, 1)).count() == 1;
    return plan();
  }

  /**
   * The first call builds the project. Of a {@link PausedBuild} it plans only the first execution
   * that has wanted tests, and leaves the build paused there until {@link #nextPart}.
   */
  public Plan plan(PlanRequest wanted) {
    Criteria criteria = new Criteria(wanted);
    Plan plan = plan(criteria, project == null ? load() : project);
    while (plan.tests() == 0 && !partInUse && hasNextPart()) {
      plan = plan(criteria, load());
    }
    partInUse |= plan.tests() > 0;
    return plan;
  }

  private Plan plan(Criteria criteria, Project loaded) {
    int jobs = jobs(loaded.modules().stream().map(criteria::commonVariant));
    return Planner.plan(criteria, new TestFinder(session, criteria).find(loaded, jobs), terminal);
  }

  private Project load() {
    ProjectRequest wanted = source.request(session.state(), cache, runsTests, allTests, terminal);
    Cancellation cancellation = caller.cancellation();
    if (pausedBuild == null && !source.runsIntegrationTests()) {
      project = cancellation.interruptibly(() -> source.load(request, wanted)).orElse(null);
      if (project != null) {
        return project;
      }
    }
    if (pausedBuild == null) {
      pausedBuild = PausedBuild.start(wanted, source.runsIntegrationTests());
    }
    project = cancellation.interruptibly(pausedBuild::next);
    return project;
  }

  /** Why each of the build's steps after the tests has failed. */
  public List<String> failedSteps() {
    return pausedBuild == null ? List.of() : pausedBuild.failedSteps();
  }

  /** Whether the tests come in parts, of which {@link #plan} gives one at a time. */
  public boolean isInParts() {
    if (project == null && pausedBuild == null && !source.runsIntegrationTests()) {
      load();
    }
    return pausedBuild != null || source.runsIntegrationTests();
  }

  /** As {@link #isInParts}, as far as that is known without building. */
  public boolean hasPaused() {
    return pausedBuild != null;
  }

  /** Whether a part with tests may follow the one that the build is paused at. */
  public boolean mayHaveSeveralParts() {
    return isInParts() && (pausedBuild == null || !pausedBuild.isAtOnlyTests());
  }

  /** Gives the paused build the results of its part, if it goes on to report or judge them. */
  public void answerBuild(Journal results, WholeOutput output) {
    Path answer = pausedBuild == null ? null : pausedBuild.answerFile();
    if (pausedBuild == null || answer == null || project == null) {
      return;
    }
    String module = project.modules().get(0).name();
    SurefireNames surefire = SurefireNames.of(pausedBuild.pausedAt());
    if (surefire == null) {
      GradleAnswer.write(results, output, module, answer);
    } else {
      SurefireAnswer.append(
          results, output, test -> Objects.equals(test.module(), module), surefire, answer);
    }
  }

  public boolean hasNextPart() {
    return pausedBuild != null && pausedBuild.hasNext();
  }

  /** Makes the next {@link #plan} go on to a later part. Returns false if there is none. */
  public boolean nextPart() {
    if (!hasNextPart()) {
      return false;
    }
    project = null;
    partInUse = false;
    return true;
  }

  /** How many forks of this plan run at once. */
  public int jobs(Plan plan) {
    return jobs(plan.variants().stream());
  }

  private int jobs(Stream<Variant> variants) {
    Integer jobs = options.find(Option.JOBS);
    if (jobs != null) {
      return jobs;
    }
    return project == null ? 1 : DefaultParallelism.of(project, variants.map(Variant::jvmArgs));
  }

  /** The forks of the whole plan that this machine is to start. */
  public Plan ownPartOf(Plan whole) {
    Shard shard = options.find(Option.SHARD);
    Path durations = options.find(Option.DURATIONS);
    if (shard == null) {
      return whole.withSharedForks();
    }
    if (durations == null) {
      return Sharding.partOf(whole, shard, Map.of()).withSharedForks();
    }
    try (StoredResults earlier = ResultsFile.open(durations)) {
      return Sharding.partOf(whole, shard, Sharding.durations(earlier)).withSharedForks();
    }
  }

  /** What the results of this plan say about their run, when it begins. */
  public RunInfo infoOf(Plan plan) {
    List<TestModule> modules = project == null ? List.of() : project.modules();
    Isolation byBuild =
        modules.stream()
            .map(Variant::isolationOf)
            .min(Comparator.naturalOrder())
            .orElse(Isolation.METHOD);
    List<Status> failOn = new ArrayList<>();
    if (options.isSet(Option.FAIL_ON_SKIP)) {
      failOn.add(Status.SKIPPED);
    }
    if (options.isSet(Option.FAIL_ON_FLAKY)) {
      failOn.add(Status.FLAKY);
    }
    return new RunInfo(
        startTime.toString(),
        0,
        false,
        request.settings().get(Option.ISOLATION, byBuild).label(),
        jobs(plan),
        plan.hash(),
        Objects.toString(options.find(Option.SHARD), null),
        new BuildValues(session.state()).hiddenIn(RecordedArgs.of(root, given)).args(),
        failOn,
        List.of());
  }

  /** The verdict when nothing was selected. */
  public RunVerdict noTests() {
    Selection selection = request.selection();
    String named = selection.tests().isEmpty() ? "" : " " + ShellWords.join(selection.tests());
    return new RunVerdict(
        RunVerdict.Kind.NO_TESTS,
        selection.equals(Selection.ALL) && request.onlyConfigs().isEmpty()
            ? "no tests found. By default their classes are named Test*, *Test, *Tests or"
                + " *TestCase; name others with --test"
            : "no test matched" + named + ". `isorun list` shows the ids");
  }

  @Override
  public void close() {
    terminal.status("");
    try {
      session.close();
    } finally {
      if (pausedBuild != null) {
        pausedBuild.close();
      }
    }
  }
}
