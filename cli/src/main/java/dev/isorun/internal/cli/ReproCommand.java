package dev.isorun.internal.cli;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.console.Terminal;
import dev.isorun.internal.runner.repro.RecordedRun;
import dev.isorun.internal.runner.repro.RecordedSetup;
import dev.isorun.internal.runner.repro.Replay;
import dev.isorun.internal.runner.repro.Replays;
import dev.isorun.internal.runner.repro.ShellLine;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.session.StateDirectory;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "repro", description = "Run one test as it was recorded, with live output.")
final class ReproCommand implements Callable<Integer> {
  private static final int DEFAULT_DEBUG_PORT = 5005;

  @Parameters(index = "0", paramLabel = "ID", description = "The test.")
  String id = "";

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "PATH",
      description = "The project. Default: the recorded one, else the current directory.")
  @Nullable Path path;

  @Option(
      names = "--after",
      paramLabel = "ID",
      description = "Run this first, in the same JVM. Several run in the order given.")
  List<String> after = new ArrayList<>();

  @Option(
      names = "--after-recorded",
      description = "First run what came before it in its recorded JVM.")
  boolean afterRecorded;

  @Option(
      names = "--results",
      paramLabel = "FILE",
      description = "Default: the last run's, if there was one.")
  @Nullable Path results;

  @Option(names = "--debug", description = "Wait for a debugger, and lift the timeout.")
  boolean debug;

  @Option(
      names = "--debug-port",
      paramLabel = "N",
      description = "As --debug, on this port. Default: 5005.")
  @Nullable Integer debugPort;

  @Option(names = "--print", description = "Print the plain java command instead of running it.")
  boolean print;

  @Mixin PlanOptions planOptions = new PlanOptions();

  @Override
  public Integer call() {
    Terminal terminal = planOptions.output.terminal(print);
    if (id.isBlank()
        || after.stream().anyMatch(String::isBlank)
        || !planOptions.selection.tests.isEmpty()) {
      throw new UsageException("repro takes one id, and others with --after; none may be empty");
    }
    id = Terminal.idShownAs(id);
    after.replaceAll(Terminal::idShownAs);
    if (debugPort != null) {
      Numbers.within("--debug-port", debugPort, 0, 65535);
    }
    RecordedRun recording = recording();
    Path root = RecordedArgs.root(recording.projectArgs(), path);
    List<String> recorded =
        new ArrayList<>(RecordedArgs.replay(recording.projectArgs(), root, terminal));
    recorded.removeIf(this::isSuperseded);
    ReproCommand replayed = RecordedArgs.reparse(planOptions.command, recorded);
    try (Workbench bench = new Workbench(replayed.planOptions, root, () -> print)) {
      RecordedSetup setup =
          new RecordedSetup(recording, bench.root, planOptions.settings.settings(), terminal);
      return run(
          bench,
          replays(new Replays(recording, setup, bench.request, bench::plan), bench.terminal));
    }
  }

  private RecordedRun recording() {
    StateDirectory state = planOptions.state.of(Workbench.root(path));
    Path file = results != null ? results : state.findLastResults().orElse(null);
    return file == null ? RecordedRun.NONE : RecordedRun.read(file);
  }

  /** Each test's variables are recorded too, so files that stayed on another machine can go. */
  private boolean isSuperseded(String arg) {
    String[] option = arg.split("=", 2);
    return switch (option[0]) {
      case "--env-file", "--config-file" -> !new File(option[1]).exists();
      case "--class-path", "--scan" -> !planOptions.project.classPath.isEmpty();
      default -> false;
    };
  }

  private List<Replay> replays(Replays replays, Terminal terminal) {
    List<Replays.Found> found = replays.find(id, after);
    List<Replay> chosen = new ArrayList<>();
    for (Replays.Found one : found) {
      List<String> before = one.recordedBefore();
      Replay replay = one.replay();
      // Several tests of such a class run in its own order; a single one needs the steps before it.
      boolean single = after.isEmpty() && replay.fork().targets().size() == 1;
      List<String> first = afterRecorded ? before : single ? one.earlierSteps() : List.of();
      if (!first.isEmpty()) {
        String own = found.size() == 1 ? id : replay.fork().ids().get(0);
        replay =
            replays
                .find(own, Stream.concat(first.stream(), after.stream()).toList())
                .get(0)
                .replay();
      } else if (afterRecorded) {
        terminal.warn("no test is recorded to have run before it in its JVM");
      } else if (after.isEmpty() && !before.isEmpty()) {
        terminal.warn(
            "it shared its JVM with %d earlier %s, and now runs alone: add --after-recorded to replay %s too"
                .formatted(
                    before.size(),
                    before.size() == 1 ? "test" : "tests",
                    before.size() == 1 ? before.get(0) : "them"));
      }
      chosen.add(
          debug || debugPort != null
              ? replay.debugged(requireNonNullElse(debugPort, DEFAULT_DEBUG_PORT))
              : replay);
    }
    return chosen;
  }

  private int run(Workbench bench, List<Replay> replays) {
    if (print) {
      replays.forEach(replay -> System.out.println(ShellLine.of(replay, bench.session)));
      return ExitCode.OK;
    }
    List<Status> statuses = new ArrayList<>();
    for (Replay replay : replays) {
      statuses.addAll(replay.run(bench.session, bench.terminal, System.out, System.err));
      if (Interrupts.happened()) {
        return ExitCode.INTERRUPTED;
      }
    }
    if (statuses.isEmpty()) {
      bench.terminal.error("no test matched " + id + ": there is no such invocation");
      return ExitCode.NO_TESTS;
    }
    boolean failed =
        statuses.stream().anyMatch(status -> status.isFailure() || status == Status.NOT_RUN);
    return failed ? ExitCode.TESTS_FAILED : ExitCode.OK;
  }
}
