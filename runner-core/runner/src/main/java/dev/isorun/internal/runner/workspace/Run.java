package dev.isorun.internal.runner.workspace;

import dev.isorun.internal.fork.base.ShellWords;
import dev.isorun.internal.runner.config.Isolation;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import dev.isorun.internal.runner.config.Selection;
import dev.isorun.internal.runner.config.Shard;
import dev.isorun.internal.runner.console.Terminal;
import dev.isorun.internal.runner.plan.Criteria;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.plan.PlanRequest;
import dev.isorun.internal.runner.plan.Planner;
import dev.isorun.internal.runner.plan.Sharding;
import dev.isorun.internal.runner.plan.Variant;
import dev.isorun.internal.runner.project.Project;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.project.tool.ProjectRequest;
import dev.isorun.internal.runner.repro.BuildValues;
import dev.isorun.internal.runner.repro.RecordedArgs;
import dev.isorun.internal.runner.results.ResultsFile;
import dev.isorun.internal.runner.results.RunInfo;
import dev.isorun.internal.runner.results.RunVerdict;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.results.StoredResults;
import dev.isorun.internal.runner.schedule.DefaultParallelism;
import dev.isorun.internal.runner.session.Session;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One command's use of a {@link Workspace}: its configuration, its forks and its plans. Closing or
 * cancelling it ends those forks and a paused build, and leaves the workspace ready for the next.
 */
public final class Run implements AutoCloseable {
  /** What the tests are wanted for, which decides how much of the build has to run around them. */
  public enum Goal {
    /** None runs, so none of their services is needed. */
    LIST,
    RUN_TESTS,
    /** Someone waits for the first failure, after an edit. */
    WATCH,
    /** The verdict is to be the build's. If all tests run, so do the build's steps after them. */
    STAND_FOR_BUILD
  }

  /** By {@link System#nanoTime}. */
  public final long startedAt = System.nanoTime();

  public final RequestContext context;
  public final Workspace workspace;
  public final Goal goal;
  public final Path root;

  /** The command's options alone. */
  public final Options given;

  /** The command's options, with the config file's for those that it leaves out. */
  public final Options options;

  public final Terminal terminal;
  public final PlanRequest request;
  public final Session session;
  public final ProjectParts parts;

  private final Instant startTime = Instant.now();
  private final ProjectSource source;

  /** The current one of {@link #parts}; null until the first is needed. */
  private @Nullable Project project;

  /** Whether the current part has given tests, and so must stay as it is. */
  private boolean partInUse;

  /** With the terminal that its options ask for. */
  public Run(Configuration configuration, Goal goal, RequestContext context) {
    this(configuration, goal, context, context.environment().usesStdout(configuration.options()));
  }

  /**
   * @param stdoutTaken whether text for people has to go to standard error
   */
  public Run(Configuration configuration, Goal goal, RequestContext context, boolean stdoutTaken) {
    this.context = context;
    this.goal = goal;
    this.terminal = context.environment().terminal(configuration.options(), stdoutTaken);
    this.root = configuration.root();
    this.given = configuration.given();
    this.options = configuration.options();
    this.source = configuration.source();
    this.request = configuration.planRequest(context.environment());
    this.workspace = context.workspaces().apply(configuration);
    boolean allTests =
        goal == Goal.STAND_FOR_BUILD
            && request.isOfAllTests()
            && !options.isSet(Option.NO_BUILD)
            && options.get(Option.SHARD, new Shard(1, 1)).count() == 1;
    ProjectRequest build = workspace.buildRequest(options, goal != Goal.LIST, allTests, terminal);
    this.parts =
        new ProjectParts(
            source,
            request,
            build,
            goal == Goal.WATCH ? workspace.quickBuild() : null,
            context.cancellation());
    this.session = workspace.newSession(configuration, terminal, context.cancellation());
  }

  public Plan plan() {
    return plan(request);
  }

  /**
   * The first call builds the project. Of a project in parts it plans only the first that has
   * wanted tests, and stays at that one until {@link #nextPart}.
   */
  public Plan plan(PlanRequest wanted) {
    Criteria criteria = new Criteria(wanted, source.isCMake() ? part().ctest() : List.of());
    Plan plan;
    do {
      int jobs = jobs(part().modules().stream().map(criteria::commonVariant));
      plan = Planner.plan(criteria, new TestFinder(session, criteria).find(part(), jobs), terminal);
    } while (plan.tests() == 0 && !partInUse && nextPart());
    partInUse |= plan.tests() > 0;
    return plan;
  }

  private Project part() {
    if (project == null) {
      project = parts.next();
    }
    return project;
  }

  /** Lets the build go on to its next part. Returns false if there is none. */
  public boolean nextPart() {
    if (!parts.hasNext()) {
      return false;
    }
    project = parts.next();
    partInUse = false;
    return true;
  }

  /** Takes a project in parts to the first that has any of these tests, and keeps it there. */
  public void goToPartOf(PlanRequest wanted) {
    if (part().part() == Project.Part.EXECUTION) {
      plan(wanted);
    }
  }

  /** Whether {@link #plan} may have to leave tests to a later part. It may build to find out. */
  public boolean mayHaveTestsInLaterParts() {
    return source.runsIntegrationTests()
        || (part().part() == Project.Part.EXECUTION && parts.mayHaveMoreTests());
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
    return project == null
        ? 1
        : DefaultParallelism.of(
            project, variants.map(Variant::jvmArgs), session.overlaps().allowsSeveral());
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
    if (source.isCMake() && request.isOfAllTests()) {
      return new RunVerdict(RunVerdict.Kind.NO_TESTS, "CTest lists no tests here");
    }
    return new RunVerdict(
        RunVerdict.Kind.NO_TESTS,
        request.isOfAllTests()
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
      parts.close();
    }
  }
}
