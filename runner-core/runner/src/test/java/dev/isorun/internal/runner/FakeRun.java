package dev.isorun.internal.runner;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isorun.internal.fork.launch.LaunchChoice;
import dev.isorun.internal.fork.launch.ResourcePool;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.runner.command.PlanExecution;
import dev.isorun.internal.runner.config.ConfigFile;
import dev.isorun.internal.runner.config.Selection;
import dev.isorun.internal.runner.config.Settings;
import dev.isorun.internal.runner.console.ConsoleReporter;
import dev.isorun.internal.runner.console.Terminal;
import dev.isorun.internal.runner.plan.Criteria;
import dev.isorun.internal.runner.plan.FoundTests;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.plan.PlanRequest;
import dev.isorun.internal.runner.plan.Planner;
import dev.isorun.internal.runner.project.BuildFilter;
import dev.isorun.internal.runner.project.ClassOrder;
import dev.isorun.internal.runner.project.FailurePolicy;
import dev.isorun.internal.runner.project.Project;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.report.Reporter;
import dev.isorun.internal.runner.report.ReporterThread;
import dev.isorun.internal.runner.report.RunEvent;
import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.results.RunInfo;
import dev.isorun.internal.runner.results.Samples;
import dev.isorun.internal.runner.schedule.RunLimits;
import dev.isorun.internal.runner.session.Session;
import dev.isorun.internal.runner.session.StateDirectory;
import dev.isorun.internal.runner.support.Cancellation;
import dev.isorun.internal.runner.workspace.TestFinder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.jar.JarOutputStream;
import java.util.zip.ZipEntry;

/** Plans and runs the tests of {@link FakeWorkers} with the real planner and scheduler. */
final class FakeRun implements AutoCloseable {
  final ByteArrayOutputStream printed = new ByteArrayOutputStream();
  final Terminal terminal;
  final Session session;
  private final Project project;
  private PlanExecution run;

  FakeRun(Path directory, FakeWorkers workers) throws IOException {
    this(directory, workers, FailurePolicy.NONE);
  }

  FakeRun(Path directory, FakeWorkers workers, FailurePolicy policy) throws IOException {
    PrintStream out = new PrintStream(printed, true, UTF_8);
    terminal =
        new Terminal(out, out, Terminal.Verbosity.NORMAL, new Terminal.Colors(false, false), false);
    session =
        new Session(
            directory,
            new StateDirectory(directory.resolve("state")),
            new ResourcePool(LaunchChoice.LOCAL, null, "", List.of()),
            terminal,
            new Cancellation(),
            List.of(),
            workers,
            host -> workers.cloning);
    Path classes = Files.createDirectories(directory.resolve("classes"));
    for (TestInfo test : workers.tests()) {
      Files.write(classes.resolve(test.className() + ".class"), new byte[0]);
    }
    List<Path> classPath = List.of(classes, jarOfLauncher(directory));
    TestModule module =
        new TestModule(
            null,
            directory,
            classPath,
            List.of(classes),
            BuildFilter.SUREFIRE_DEFAULTS,
            null,
            List.of("-ea"),
            Map.of(),
            Map.of(),
            Map.of(),
            null,
            policy,
            false,
            ClassOrder.ANY,
            Map.of(),
            Map.of());
    project = new Project(directory, List.of(module));
  }

  /** The request that an isorun.toml with these lines makes. */
  PlanRequest request(String... lines) throws IOException {
    ConfigFile file =
        ConfigFile.read(Files.write(session.root().resolve("isorun.toml"), List.of(lines)));
    return new PlanRequest(
        Settings.of(file.options()),
        Selection.of(file.options()),
        file.overrides(),
        file.configs(),
        List.of(),
        file.programs(),
        List.of(),
        file.matrix());
  }

  Plan plan(PlanRequest request) {
    Criteria criteria = new Criteria(request);
    FoundTests found = new TestFinder(session, criteria).find(project, 1);
    return Planner.plan(criteria, found, terminal).withSharedForks();
  }

  Results run(String... configLines) throws IOException {
    return run(plan(request(configLines)), new RunLimits(1, Integer.MAX_VALUE, 1, false));
  }

  Results run(Plan plan, RunLimits limits, Reporter... more) {
    return run(plan, new ArrayDeque<>(), limits, more);
  }

  Results run(Plan plan, Queue<Plan> laterParts, RunLimits limits, Reporter... more) {
    run =
        new PlanExecution(session, plan, RunInfo.ofNoPlan(List.of()), System.nanoTime(), List.of());
    List<Reporter> all = new ArrayList<>(List.of(more));
    all.add(new ConsoleReporter(terminal, testClass -> false));
    try (ReporterThread reporters = new ReporterThread(all, session.host()::cancel)) {
      Results results =
          run.execute(limits, reporters, soFar -> Optional.ofNullable(laterParts.poll()), List::of);
      reporters.send(() -> new RunEvent.RunFinished(results));
      run.checkRan();
      return results;
    }
  }

  /** One {@code id status} for each test, with the invocation's name if it has one. */
  static List<String> verdicts(Results results) {
    return Samples.all(results).stream()
        .map(
            test ->
                test.id()
                    + (test.invocation() == null ? "" : "=" + test.invocation())
                    + " "
                    + test.status().key())
        .toList();
  }

  @Override
  public void close() {
    if (run != null) {
      run.close();
    }
    session.close();
  }

  /** The planner looks for a launcher's class, and the fake workers need nothing in it. */
  private static Path jarOfLauncher(Path directory) throws IOException {
    Path jar = directory.resolve("junit-platform-launcher-1.14.0.jar");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
      out.putNextEntry(new ZipEntry("org/junit/platform/launcher/Launcher.class"));
    }
    return jar;
  }
}
