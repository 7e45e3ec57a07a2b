package dev.isorun.internal.api;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.ShellWords;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.clone.Cloner;
import dev.isorun.internal.fork.clone.Start;
import dev.isorun.internal.fork.clone.plan.CloneRequest;
import dev.isorun.internal.fork.clone.template.CloneLog;
import dev.isorun.internal.fork.clone.template.TemplatePool;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.jvm.Startup;
import dev.isorun.internal.fork.launch.LaunchChoice;
import dev.isorun.internal.fork.launch.ResourcePool;
import dev.isorun.internal.fork.model.DeclaredSettings;
import dev.isorun.internal.fork.model.InvocationRange;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.TestOutcome;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.ForkHost;
import dev.isorun.internal.fork.process.FreshJvm;
import dev.isorun.internal.fork.process.WorkerStarter;
import dev.isorun.internal.fork.ranks.Placement;
import dev.isorun.internal.fork.run.TestFork;
import dev.isorun.internal.fork.touch.Recording;
import dev.isorun.internal.worker.SavedThrowables;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Forks tests one after the other, where isorun's own runner is not there to do it. */
public final class Forker implements AutoCloseable {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(10);

  private final OwnJvm ownJvm;
  private final Path directory;
  private final ForkHost host;
  private final TemplatePool templates;
  private final Cloner cloner;
  private final Start start = start();
  private @Nullable ResourcePool pool;
  private int forks;

  public Forker(Map<String, String> junitParameters) {
    this.ownJvm = new OwnJvm(junitParameters);
    try {
      // Ranks on other nodes cannot see this machine's temporary directory.
      boolean local = System.getProperty("isorun.launcher", "local").equals("local");
      this.directory =
          local
              ? Files.createTempDirectory("isorun-api-")
              : Files.createTempDirectory(Path.of("").toAbsolutePath(), ".isorun-api-");
      this.host = new ForkHost(directory);
      this.templates = TemplatePool.forOneRun(directory);
      this.cloner =
          new Cloner(host, templates, jvm -> Startup.plain(List.of(), jvm), CloneLog.silent());
    } catch (IOException e) {
      throw new UncheckedIOException("isorun cannot make a directory for its forks", e);
    }
  }

  /** Runs a config whose body {@link SerializedBody#of} has encoded. */
  public void run(ConfigParts config, byte[] body, Consumer<EndedTest> results) {
    try {
      Path file = Files.write(directory.resolve("body"), body);
      run(
          Target.call(SerializedBody.class.getName(), config.name()),
          DeclaredSettings.parse(config.declarations()),
          Map.of(),
          Map.of(SerializedBody.FILE, file.toString()),
          results);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Runs all of a test, in as many forks as its crashes take. */
  void run(
      Target test,
      DeclaredSettings own,
      Map<String, @Nullable String> cell,
      Map<String, String> properties,
      Consumer<EndedTest> results) {
    Map<String, String> allProperties = new HashMap<>(properties);
    allProperties.put(SavedThrowables.DIRECTORY, directory.toString());
    Jvm jvm = ownJvm.with(own, cell, allProperties);
    boolean oneByOne = own.needs().ranks() != null && test.isDivisible();
    Deque<Target> waiting =
        new ArrayDeque<>(List.of(oneByOne ? test.within(InvocationRange.ONE_BY_ONE) : test));
    while (!waiting.isEmpty()) {
      List<Target> targets = List.of(waiting.remove());
      TestFork fork =
          new TestFork(
              jvm, targets, requireNonNullElse(own.timeout(), DEFAULT_TIMEOUT), Integer.MAX_VALUE);
      Map<String, TestOutcome> outcomes = new LinkedHashMap<>();
      try {
        WorkerStarter starter = starter(jvm, targets, own);
        ForkFiles files = host.files("fork-" + ++forks);
        TestFork.Report report = attempt(fork, own, starter, files, outcomes);
        if (report == null) {
          FileTrees.delete(files.directory());
          outcomes.clear();
          files = host.files("fork-" + ++forks);
          report = requireNonNull(attempt(fork, own, fresh(jvm), files, outcomes));
        }
        long pid = report.exit().pid();
        if (Thread.currentThread().isInterrupted()) {
          throw new SetupException("the wait for the test's JVM was interrupted");
        }
        outcomes
            .values()
            .forEach(outcome -> results.accept(new EndedTest(outcome, pid, directory)));
        waiting.addAll(report.remaining());
        // A crash's message names its log, which therefore has to stay.
        if (files.tidy().stream().noneMatch(ForkFiles::isCrashLog)) {
          FileTrees.delete(files.directory());
        }
      } catch (IOException e) {
        throw new UncheckedIOException("isorun cannot run a fork in " + directory, e);
      }
    }
  }

  /** Null if it was a clone that has set something after its template had read that. */
  private TestFork.@Nullable Report attempt(
      TestFork fork,
      DeclaredSettings own,
      WorkerStarter starter,
      ForkFiles files,
      Map<String, TestOutcome> outcomes)
      throws IOException {
    try (Recording recording =
        starter instanceof FreshJvm ? null : host.recorder().orElseThrow().open(null)) {
      TestFork.Report report =
          new Placement(pool(), own.needs(), pool().firstGpus(own.needs()), fork.targets())
              .run(
                  host,
                  files.recordedIn(recording),
                  outcome -> outcomes.put(outcome.test().id(), outcome),
                  (rank, on, its, listener) -> fork.run(on, starter, its, listener));
      return recording != null && recording.isLate() ? null : report;
    }
  }

  private static WorkerStarter fresh(Jvm jvm) {
    return new FreshJvm(Startup.plain(List.of(), jvm));
  }

  private WorkerStarter starter(Jvm jvm, List<Target> targets, DeclaredSettings own) {
    WorkerStarter fresh = fresh(jvm);
    if (start == Start.FRESH || !pool().isPlain(own.needs())) {
      return fresh;
    }
    return cloner.starterOf(
        new CloneRequest(jvm, targets, start == Start.CLONE, CloneRequest.Sharing.NOTHING), fresh);
  }

  private static Start start() {
    String name = System.getProperty("isorun.start", Start.AUTO.toString());
    return Arrays.stream(Start.values())
        .filter(mode -> mode.toString().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new UsageException(
                    "isorun.start must be one of auto, clone, fresh, not '" + name + "'"));
  }

  /** From system properties that are named like the options of {@code isorun run}. */
  private ResourcePool pool() {
    if (pool == null) {
      String hosts = System.getProperty("isorun.hosts");
      String hostfile = System.getProperty("isorun.hostfile");
      LaunchChoice choice =
          new LaunchChoice(
              System.getProperty("isorun.launcher", "local"),
              ShellWords.split(System.getProperty("isorun.launcher-arg", "")),
              hosts == null ? List.of() : List.of(hosts.split(",")),
              hostfile == null ? null : Path.of(hostfile),
              System.getProperty("isorun.mpirun"));
      pool =
          new ResourcePool(
              choice,
              Integer.getInteger("isorun.ranks"),
              System.getProperty("isorun.gpus"),
              List.of());
    }
    return pool;
  }

  @Override
  public void close() {
    cloner.close();
    templates.close();
    host.close();
    // Only files and empty directories go, which leaves the crash logs.
    for (File file : requireNonNullElse(directory.toFile().listFiles(), new File[0])) {
      file.delete();
    }
    directory.toFile().delete();
  }
}
