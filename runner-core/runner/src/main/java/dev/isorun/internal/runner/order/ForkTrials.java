package dev.isorun.internal.runner.order;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.runner.order.search.Result;
import dev.isorun.internal.runner.order.search.Trials;
import dev.isorun.internal.runner.order.state.Probes;
import dev.isorun.internal.worker.Message;
import dev.isorun.internal.worker.Protocol;
import dev.isorun.internal.worker.state.ProbeProtocol;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Trials in real JVMs. A suspect that ends its JVM cannot have come before, and is left out. */
final class ForkTrials implements Trials<Target>, Probes {
  final Suite suite;
  final List<Target> subject;
  final Target watched;

  private final TrialRunner trialRunner;
  private final Set<Target> fatal = ConcurrentHashMap.newKeySet();
  private final Set<String> temporaryFiles = new TreeSet<>();

  /** {@code subject} is the test that is watched, after any that it needs on purpose. */
  ForkTrials(TrialRunner trialRunner, Suite suite, List<Target> subject) {
    this.trialRunner = trialRunner;
    this.suite = suite;
    this.subject = subject;
    this.watched = subject.get(subject.size() - 1);
  }

  @Override
  public void phase(String purpose) {
    trialRunner.phase(purpose);
  }

  @Override
  public Result after(List<Target> before) {
    while (true) {
      TrialResults run = trialRunner.run(suite, thenSubject(usable(before)));
      Result result = run.resultOf(watched);
      Target ended = run.fatal();
      boolean bySuspect = ended != null && !subject.contains(ended);
      if (!bySuspect) {
        return requireNonNullElse(result, Result.SKIP);
      }
      fatal.add(ended);
    }
  }

  /** The two JVMs share their temporary directory, as those of other runners do. */
  @Override
  public Result apart(List<Target> before) {
    Path temporary = trialRunner.scratch();
    try {
      Jvm jvm = suite.variant().jvm(1);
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
  public Result probe(List<Target> before, List<String> jvmArgs, Message job) {
    job.with(ProbeProtocol.SUBJECT, before.size());
    TrialResults run = trialRunner.run(suite, new TrialResults(thenSubject(before)), jvmArgs, job);
    Target ended = run.fatal();
    return ended == null || ended.equals(watched)
        ? requireNonNullElse(run.resultOf(watched), Result.SKIP)
        : Result.SKIP;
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
