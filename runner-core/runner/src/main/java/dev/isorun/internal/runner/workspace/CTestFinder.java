package dev.isorun.internal.runner.workspace;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.base.ExternalCommand;
import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.gtest.GoogleTestBinary;
import dev.isorun.internal.fork.launch.ResourcePool;
import dev.isorun.internal.fork.model.Needs;
import dev.isorun.internal.fork.model.RankNeeds;
import dev.isorun.internal.runner.discovery.GoogleTestLine;
import dev.isorun.internal.runner.discovery.GoogleTestLister;
import dev.isorun.internal.runner.plan.CTestGraph;
import dev.isorun.internal.runner.plan.Criteria;
import dev.isorun.internal.runner.plan.FoundTests;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.plan.Variant;
import dev.isorun.internal.runner.project.CTestTest;
import dev.isorun.internal.runner.project.CTestVariables;
import dev.isorun.internal.runner.select.IdScope;
import dev.isorun.internal.runner.session.Session;
import dev.isorun.internal.runner.support.Parallel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds out which of CTest's tests are GoogleTest's, and has their binaries list the cases. */
final class CTestFinder {
  /** With these, a list of the binary's cases is not a list of what the test runs. */
  private static final Pattern SELECTING =
      Pattern.compile(
          "GTEST_(FILTER|TOTAL_SHARDS|FLAGFILE|ALSO_RUN_DISABLED_TESTS)|TESTBRIDGE_TEST_ONLY");

  private static final Duration LAUNCH_LIMIT = Duration.ofMinutes(5);

  /** What a listing depends on. The tests of one {@code gtest_discover_tests} share it. */
  private record Source(
      List<String> launcher,
      List<String> command,
      @Nullable RankNeeds ranks,
      Path directory,
      CTestVariables variables,
      IdScope scope) {
    Source(CTestTest test, GoogleTestLine line, IdScope scope) {
      this(
          launcherOf(test, line),
          line.command(),
          line.ranks(),
          test.directory(),
          test.variables(),
          scope);
    }
  }

  private final Session session;
  private final Criteria criteria;
  private final AtomicInteger trials = new AtomicInteger();
  private final Map<Path, Boolean> linked = new ConcurrentHashMap<>();

  CTestFinder(Session session, Criteria criteria) {
    this.session = session;
    this.criteria = criteria;
  }

  /** Each test in each config and cell. Up to {@code jobs} binaries are listed at a time. */
  List<FoundTests.OfCTest> find(List<CTestTest> listed, int jobs) {
    if (listed.isEmpty()) {
      return List.of();
    }
    List<CTestTest> tests = listed.stream().map(this::forThisMachine).toList();
    List<IdScope> scopes = criteria.scopesOf(null);
    Plan.checkSize((long) tests.size() * scopes.size());
    CTestGraph graph = new CTestGraph(tests);
    Map<String, GoogleTestLine> lines = new HashMap<>();
    Map<Source, Supplier<Optional<GoogleTestBinary>>> listers = new LinkedHashMap<>();
    for (CTestTest test : tests) {
      GoogleTestLine.of(test.command())
          .filter(line -> mayRunAsCases(test, line, graph))
          .ifPresent(
              line -> {
                lines.put(test.name(), line);
                scopes.forEach(
                    scope ->
                        listers.putIfAbsent(
                            new Source(test, line, scope), () -> list(test, line, scope)));
              });
    }
    Map<Source, GoogleTestBinary> binaries = new ConcurrentHashMap<>();
    Parallel.forEach(
        List.copyOf(listers.entrySet()),
        jobs,
        lister ->
            lister.getValue().get().ifPresent(binary -> binaries.put(lister.getKey(), binary)));
    List<FoundTests.OfCTest> found = new ArrayList<>();
    for (IdScope scope : scopes) {
      for (CTestTest test : tests) {
        GoogleTestLine line = lines.get(test.name());
        GoogleTestBinary binary = line == null ? null : binaries.get(new Source(test, line, scope));
        // The test that it waits for may be what brings its case into being.
        boolean whole =
            line == null
                || binary == null
                || (graph.isTied(test.name())
                    && binary.find(String.valueOf(line.onlyCase())).isEmpty());
        found.add(
            new FoundTests.OfCTest(
                test,
                scope,
                whole
                    ? null
                    : new FoundTests.Binary(requireNonNull(line), requireNonNull(binary))));
      }
    }
    return found;
  }

  /**
   * Where isorun knows of no GPU, a test runs as under a {@code ctest} with no resource file. It
   * may have another make of GPU, or do without.
   */
  private CTestTest forThisMachine(CTestTest test) {
    ResourcePool pool = session.pool();
    boolean unserved =
        test.rules().resources().gpus() > 0
            && pool.gpus().isEmpty()
            && !pool.leavesGpusToLauncher(new Needs(null, 1, Map.of(), null));
    return unserved ? test.with(test.rules().withoutResources()) : test;
  }

  /**
   * False where only the whole command has the meaning that its properties give it. A binary that
   * waits for other tests is not listed before them, since its cases may depend on their work.
   */
  private static boolean mayRunAsCases(CTestTest test, GoogleTestLine line, CTestGraph graph) {
    CTestTest.Ties ties = test.ties();
    boolean writesReport =
        test.command().stream().anyMatch(word -> word.startsWith("--gtest_output="));
    return !test.disabled()
        && !test.rules().overrulesExitCode()
        && ties.setsUp().isEmpty()
        && ties.cleansUp().isEmpty()
        && !(graph.isTied(test.name()) && (line.onlyCase() == null || writesReport))
        && (line.ranks() == null || test.rules().resources().gpus() == 0)
        && test.variables().over(Map.of()).keySet().stream()
            .noneMatch(SELECTING.asMatchPredicate());
  }

  /**
   * isorun's own use of {@code mpirun} allows more than the test's may: to be root, and to have
   * more ranks than cores.
   */
  private void tryLauncher(CTestTest test, GoogleTestLine line, Variant variant) {
    Map<String, @Nullable String> variables =
        new HashMap<>(variant.jvm(1).environment().variables());
    // Two of Open MPI's that start or end at once trip over a session directory that they share.
    Path own = session.host().temporaryRoot().resolve("mpi-trial-" + trials.incrementAndGet());
    variables.put("OMPI_MCA_orte_top_session_dir", own.toString());
    // A refusal comes every time, and a chance failure would cost the binary its isolation.
    // MPICH's sometimes fails if its ranks exit at once.
    for (List<String> rank : List.of(List.of("true"), List.of("sleep", "0.3"))) {
      List<String> trial = new ArrayList<>(launcherOf(test, line));
      trial.addAll(rank);
      if (ExternalCommand.run(trial, test.directory(), variables, LAUNCH_LIMIT).exitCode() == 0) {
        return;
      }
    }
    throw new SetupException(
        "its launcher fails, as in: " + String.join(" ", launcherOf(test, line)) + " true");
  }

  /** The words before the binary. */
  private static List<String> launcherOf(CTestTest test, GoogleTestLine line) {
    return test.command().subList(0, test.command().indexOf(line.command().get(0)));
  }

  /** Empty if the command is to be run whole, as CTest does. */
  private Optional<GoogleTestBinary> list(CTestTest test, GoogleTestLine line, IdScope scope) {
    Path executable = test.directory().resolve(line.command().get(0));
    if (test.rules().obstacle(test.directory()) != null
        || !linked.computeIfAbsent(executable, GoogleTestLine::isGoogleTest)) {
      return Optional.empty();
    }
    Variant variant = criteria.variantToList(test, line, scope);
    Needs needs = variant.settings().needs();
    try {
      if (line.ranks() != null) {
        // Throws for an mpirun that isorun does not know how to use.
        session.pool().launcherFor(needs);
        tryLauncher(test, line, variant);
      }
      return Optional.of(
          new GoogleTestLister(session, variant.jvm(1), variant.timeout())
              .list(line.command(), line.command(), needs));
    } catch (SetupException | UsageException e) {
      if (session.host().isCancelled()) {
        throw e;
      }
      session
          .log()
          .warn(
              executable.getFileName()
                  + " is run as CTest runs it, and not case by case: "
                  + String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
      return Optional.empty();
    }
  }
}
