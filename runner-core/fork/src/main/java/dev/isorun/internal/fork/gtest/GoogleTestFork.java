package dev.isorun.internal.fork.gtest;

import dev.isorun.internal.fork.jvm.Environment;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.model.LogSlice;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.TestOutcome;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.fork.os.OperatingSystem;
import dev.isorun.internal.fork.process.Exit;
import dev.isorun.internal.fork.process.Fork;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.ForkHost;
import dev.isorun.internal.fork.process.LogOffsets;
import dev.isorun.internal.fork.run.Postmortem;
import dev.isorun.internal.fork.run.SanitizerReports;
import dev.isorun.internal.fork.run.TestFork;
import dev.isorun.internal.worker.protocol.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One process of a GoogleTest binary, which runs some of its cases. Use an instance once. */
public final class GoogleTestFork {
  private final Jvm settings;
  private final Duration timeout;
  private final ForkFiles files;
  private final TestFork.Listener listener;
  private final Map<String, Target> targets = new LinkedHashMap<>();
  private final Set<Target> announced = new LinkedHashSet<>();
  private final ConsoleLog console;
  private @Nullable ResultStream stream;

  private boolean saidFailing;
  private boolean saidSkipping;

  /**
   * @param settings only its wrapper and environment are used
   * @param timeout for each case, where the binary prints when they start
   */
  public GoogleTestFork(
      Jvm settings,
      List<Target> cases,
      Duration timeout,
      ForkFiles files,
      TestFork.Listener listener) {
    this.settings = settings;
    this.timeout = timeout;
    this.files = files;
    this.listener = listener;
    cases.forEach(target -> targets.put(GoogleTestBinary.nameOf(target), target));
    this.console = new ConsoleLog(targets.keySet());
  }

  /**
   * Runs the process to its end.
   *
   * @param command the binary and the user's arguments, with placeholders filled in
   * @param rank empty if the test has no ranks
   */
  public TestFork.Report run(
      GoogleTestBinary binary, List<String> command, OptionalInt rank, ForkHost host)
      throws IOException {
    List<Target> cases = List.copyOf(targets.values());
    // GoogleTest aborts if it cannot connect, as from another host or a wrapper's container.
    boolean streams = rank.isPresent() && !host.isRemote() && settings.wrapper().isEmpty();
    try (ResultStream opened = streams ? new ResultStream() : null) {
      stream = opened;
      List<String> words = new ArrayList<>(settings.wrapper());
      words.addAll(command);
      words.addAll(binary.flagsFor(cases, files.directory()));
      words.add(GoogleTestBinary.outputFlag(files));
      if (opened != null) {
        words.add(opened.flag());
      }
      Fork fork = host.start(words, environment(), files);
      listener.running(fork.pid());
      if (cases.size() == 1) {
        announce(cases.get(0));
      }
      // A short timeout is not meant for MPI_Init, except under CTest.
      Duration startUp =
          rank.isPresent() && !files.endsWithOutput() ? TestFork.startUpLimit(timeout) : timeout;
      Exit exit = fork.await(startUp, timeout, new Watcher());
      follow();
      return report(exit, rank.orElse(0) == 0);
    }
  }

  /** GoogleTest creates this file when the run starts, and removes it at a normal end. */
  private Path prematureExitFile() {
    return files.directory().resolve("gtest.running").toAbsolutePath();
  }

  private Environment environment() {
    Environment given = settings.environment();
    Map<String, @Nullable String> variables = new TreeMap<>(given.variables());
    variables.put("TEST_PREMATURE_EXIT_FILE", prematureExitFile().toString());
    return new Environment(given.directory(), variables, given.clear());
  }

  private void announce(Target target) {
    if (announced.add(target)) {
      listener.started(target.test());
    }
  }

  private boolean follow() throws IOException {
    boolean streamed = stream != null && stream.follow();
    boolean progressed = console.follow(files.stdout());
    if (progressed) {
      console.cases.keySet().forEach(name -> announce(Objects.requireNonNull(targets.get(name))));
    }
    return progressed || streamed;
  }

  private final class Watcher implements Fork.Observer {
    @Override
    public void on(Message event) {
      // Only a worker writes events.
    }

    @Override
    public boolean madeProgress() throws IOException {
      // The text from the poll before, by when all its lines have been written.
      boolean failedBefore = failure() != null;
      boolean progressed = follow();
      if (failedBefore && !saidFailing) {
        saidFailing = true;
        listener.failing(Verdict.of(Verdict.Kind.FAILED, failure()));
      }
      String skip = saidSkipping ? null : CaseVerdicts.skipSoFar(console, stream);
      if (skip != null) {
        saidSkipping = true;
        listener.skipping(skip);
      }
      return progressed;
    }

    private @Nullable String failure() {
      String printed = console.firstFailure();
      return printed == null && stream != null && stream.hasFailed()
          ? String.join("\n", stream.messages())
          : printed;
    }

    @Override
    public void waiting(Duration sinceProgress) {
      Target running =
          targets.size() == 1 ? targets.values().iterator().next() : targets.get(console.running());
      if (running != null) {
        listener.waiting(running.test(), sinceProgress);
      }
    }
  }

  private @Nullable Verdict death(Exit exit) {
    Integer code = exit.code();
    if (code == null || OperatingSystem.CURRENT.signal(code) != null) {
      return Postmortem.of(exit, files, timeout);
    }
    return Files.exists(prematureExitFile())
        ? new Verdict(
            Verdict.Kind.CRASHED,
            "the process exited with code " + code + " in the middle of its run",
            null,
            code,
            null)
        : null;
  }

  private TestFork.Report report(Exit exit, boolean mustReport) throws IOException {
    XmlReport xml = XmlReport.read(GoogleTestBinary.reportFile(files));
    CaseVerdicts verdicts =
        new CaseVerdicts(exit.code(), death(exit), xml, console, stream, mustReport);
    Target blamed = verdicts.wasCutShort() ? verdicts.blamed(List.copyOf(targets.values())) : null;
    Set<Target> asRun = new LinkedHashSet<>(announced);
    asRun.addAll(targets.values());
    Map<Target, Verdict> judged = new LinkedHashMap<>();
    List<Target> remaining = new ArrayList<>();
    for (Target target : asRun) {
      Verdict verdict;
      if (blamed == null) {
        verdict = verdicts.of(target);
      } else {
        verdict = target.equals(blamed) ? verdicts.ofBlamed(target) : verdicts.ofEarlier(target);
      }
      if (verdict == null) {
        remaining.add(target);
      } else {
        judged.put(target, verdict);
      }
    }
    return new TestFork.Report(exit, remaining, finish(judged, xml, exit));
  }

  /** Reports each outcome with its share of the output, and returns the time spent in cases. */
  private long finish(Map<Target, Verdict> judged, @Nullable XmlReport xml, Exit exit) {
    LogOffsets end = files.printed();
    long from = 0;
    long totalMs = 0;
    int left = judged.size();
    for (Map.Entry<Target, Verdict> entry : judged.entrySet()) {
      String name = GoogleTestBinary.nameOf(entry.getKey());
      boolean last = --left == 0;
      ConsoleLog.Case printed = console.cases.get(name);
      long to = from;
      if (last || printed != null) {
        to = last || printed == null || printed.kind == null ? end.out() : printed.end;
      }
      boolean timedOut = entry.getValue().kind() == Verdict.Kind.TIMED_OUT;
      XmlReport.Case reported = xml == null || timedOut ? null : xml.cases().get(name);
      long durationMs = reported != null ? reported.durationMs() : last ? exit.quietMs() : 0;
      // Nothing marks where a case starts in stderr.
      boolean getsStderr = last || entry.getValue().isFailure();
      announce(entry.getKey());
      listener.finished(
          new TestOutcome(
              entry.getKey().test(),
              entry.getValue(),
              durationMs,
              last ? warnings(exit, xml, entry.getValue()) : List.of(),
              new LogSlice(files.stdout(), from, to),
              new LogSlice(files.stderr(), 0, getsStderr ? end.err() : 0)));
      from = to;
      totalMs += durationMs;
    }
    return totalMs;
  }

  private List<String> warnings(Exit exit, @Nullable XmlReport xml, Verdict ofLast) {
    List<String> warnings = new ArrayList<>(Postmortem.warnings(exit, files));
    if (!ofLast.isFailure()) {
      String whose = targets.size() > 1 ? " (from any case of its process)" : "";
      SanitizerReports.in(LogSlice.of(files.stderr())).forEach(text -> warnings.add(text + whose));
    }
    if (targets.size() > 1 && xml == null && console.cases.isEmpty()) {
      warnings.add(
          "the process printed the start of no case, so the cause may be in a later one: run it with --isolation method");
    }
    String wantedLast = List.copyOf(targets.keySet()).get(targets.size() - 1);
    List<String> ran = List.copyOf(console.cases.keySet());
    if (ran.contains(wantedLast) && !ran.get(ran.size() - 1).equals(wantedLast)) {
      warnings.add("GoogleTest ran %s before %s".formatted(wantedLast, ran.get(ran.size() - 1)));
    }
    return warnings;
  }
}
