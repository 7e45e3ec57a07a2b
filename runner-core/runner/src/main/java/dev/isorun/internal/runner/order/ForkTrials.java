package dev.isorun.internal.runner.order;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.clone.Start;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Settings;
import dev.isorun.internal.runner.order.search.Result;
import dev.isorun.internal.runner.order.search.Trials;
import dev.isorun.internal.runner.order.state.Probes;
import dev.isorun.internal.runner.order.state.Trial;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import dev.isorun.internal.worker.state.ProbeProtocol;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Trials in real JVMs. A suspect that ends its JVM cannot have come before, and is left out. */
final class ForkTrials implements Trials<Target>, Probes {
  /** Far enough apart that no object gets the hash code that its neighbour had before. */
  private static final int HASHES_PER_STEP = 17;

  /** Undoing state can make the subject hang, so a probe gets only a multiple of the usual time. */
  private static final int PROBE_TIME_FACTOR = 5;

  private static final Duration PROBE_TIME_MARGIN = Duration.ofSeconds(10);

  final Suite suite;
  final List<Target> subject;
  final Target watched;

  private final TrialRunner trialRunner;
  private final Set<Target> fatal = ConcurrentHashMap.newKeySet();
  private final Set<String> temporaryFiles = new TreeSet<>();

  /** The latest trial with each result. */
  private final Map<Result, Trial> latest = new ConcurrentHashMap<>();

  /** How long the latest trial of each order took. */
  private final Map<List<Target>, Duration> durations = new ConcurrentHashMap<>();

  private volatile Settings settings;
  private volatile Duration probeTimeout = PROBE_TIME_MARGIN;

  /** {@code subject} is the test that is watched, after any that it needs on purpose. */
  ForkTrials(TrialRunner trialRunner, Suite suite, List<Target> subject) {
    this.trialRunner = trialRunner;
    this.suite = suite;
    this.settings = suite.variant().settings();
    this.subject = subject;
    this.watched = subject.get(subject.size() - 1);
  }

  @Override
  public void phase(String purpose) {
    trialRunner.phase(purpose);
  }

  @Override
  public Result after(List<Target> before) {
    return after(before, 0);
  }

  @Override
  public Result after(List<Target> before, int hashes) {
    while (true) {
      Message job =
          new Message(Protocol.ORDERED).with(ProbeProtocol.SKIP_HASHES, hashes * HASHES_PER_STEP);
      List<Target> order = thenSubject(before.equals(subject) ? before : usable(before));
      long began = System.nanoTime();
      TrialResults run = trialRunner.run(suite, new TrialResults(order), settings, job);
      Target ended = run.fatal();
      if (ended == null || subject.contains(ended)) {
        Trial trial = run.lastRunOf(watched);
        latest.put(trial.result(), trial);
        durations.put(before, Duration.ofNanos(System.nanoTime() - began));
        return trial.result();
      }
      fatal.add(ended);
    }
  }

  @Override
  public List<Target> itself() {
    return suite.inJvm() ? subject : List.of();
  }

  @Override
  public void startAsReproDoes() {
    settings =
        settings.with(
            Option.START,
            settings.get(Option.START, Start.AUTO) == Start.CLONE ? Start.CLONE : Start.FRESH);
  }

  /** The latest trial in which the subject had this result. */
  Trial latest(Result result) {
    return latest.getOrDefault(result, new Trial(result, null));
  }

  /** Sets the time that probes get from how long the subject took after these culprits. */
  void expectProbesOf(List<Target> culprits) {
    Duration usual = durations.getOrDefault(culprits, suite.variant().timeout());
    probeTimeout = usual.multipliedBy(PROBE_TIME_FACTOR).plus(PROBE_TIME_MARGIN);
  }

  /** The two JVMs share their temporary directory, as those of other runners do. */
  @Override
  public Result apart(List<Target> before) {
    Path temporary = trialRunner.scratch();
    try {
      Jvm jvm = jvm();
      boolean hasOwn =
          jvm.systemProperties().containsKey("java.io.tmpdir")
              || jvm.args().stream().anyMatch(arg -> arg.startsWith("-Djava.io.tmpdir="));
      List<String> args = hasOwn ? List.of() : List.of("-Djava.io.tmpdir=" + temporary);
      trialRunner.run(suite, new TrialResults(before), args, new Message(Protocol.ORDERED));
      temporaryFiles.addAll(List.of(requireNonNullElse(temporary.toFile().list(), new String[0])));
      TrialResults run =
          trialRunner.run(suite, new TrialResults(subject), args, new Message(Protocol.ORDERED));
      return requireNonNullElse(run.resultOf(watched), Result.SKIP);
    } finally {
      FileTrees.delete(temporary);
    }
  }

  /** The names that suspects have left in {@code java.io.tmpdir}. */
  Set<String> temporaryFiles() {
    return temporaryFiles;
  }

  @Override
  public boolean sweepsInOneProcess() {
    return suite.inJvm();
  }

  @Override
  public int sweep(List<List<Target>> groups, Result wanted) {
    if (!sweepsInOneProcess()) {
      return IntStream.range(0, groups.size())
          .filter(group -> after(groups.get(group)) == wanted)
          .findFirst()
          .orElse(-1);
    }
    int from = 0;
    while (true) {
      List<List<Target>> rest =
          groups.subList(from, groups.size()).stream().map(this::usable).toList();
      Sweep sweep = new Sweep(rest, watched, wanted);
      if (sweep.order().isEmpty()) {
        return -1;
      }
      trialRunner.run(suite, sweep, List.of(), new Message(Protocol.ORDERED));
      Target ended = sweep.fatal();
      if (sweep.hit() >= 0) {
        return from + sweep.hit();
      }
      if (ended == null || ended.equals(watched)) {
        return -1;
      }
      fatal.add(ended);
      from += sweep.reached();
    }
  }

  @Override
  public List<Target> subject() {
    return subject;
  }

  @Override
  public Jvm jvm() {
    return suite.variant().jvm(1);
  }

  @Override
  public Path stateDirectory() {
    return trialRunner.session().state().path();
  }

  @Override
  public Trial probe(List<Target> before, List<String> jvmArgs, Message job) {
    TrialResults run =
        trialRunner.run(
            suite,
            new TrialResults(thenSubject(before)),
            probeSettings().plusJvmArgs(jvmArgs),
            job);
    Target ended = run.fatal();
    int expected = Collections.frequency(run.order(), watched);
    boolean reached =
        ended == null || (ended.equals(watched) && run.runsOf(watched).size() == expected);
    return reached ? run.lastRunOf(watched) : Trial.NOT_RUN;
  }

  @Override
  public int firstCleaner(List<Target> culprits, List<Target> candidates) {
    CleanerSweep sweep = new CleanerSweep(culprits, candidates, subject, System::nanoTime);
    trialRunner.run(suite, sweep, probeSettings(), new Message(Protocol.ORDERED));
    return sweep.hit();
  }

  private Settings probeSettings() {
    Duration timeout = Collections.min(List.of(probeTimeout, suite.variant().timeout()));
    return suite.variant().settings().with(Option.TIMEOUT, timeout);
  }

  /** The suspects that were left out. */
  Set<Target> fatal() {
    return fatal;
  }

  private List<Target> usable(List<Target> tests) {
    return tests.stream().filter(test -> !fatal.contains(test) && !subject.contains(test)).toList();
  }

  private List<Target> thenSubject(List<Target> before) {
    return Stream.concat(before.stream(), subject.stream()).toList();
  }
}
