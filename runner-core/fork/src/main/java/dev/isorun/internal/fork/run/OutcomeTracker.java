package dev.isorun.internal.fork.run;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.model.InvocationNames;
import dev.isorun.internal.fork.model.LogSlice;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.fork.model.TestOutcome;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.fork.process.Exit;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.LogOffsets;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Turns a worker's events into one outcome per leaf test, and makes sure that each selected test
 * either gets an outcome or is left for another fork. The same events always give the same
 * outcomes.
 */
final class OutcomeTracker {
  private static final Pattern CLASS_INVOCATION =
      Pattern.compile("/\\[class-template-invocation:#\\d+]");

  /** A test or container that has started and not finished. */
  private static final class Open {
    final TestInfo info;
    final boolean test;
    final boolean unwanted;
    final long startedAt;
    final int outcomesBefore;
    boolean hasChildren;
    int openChildren;
    boolean ranATest;

    Open(TestInfo info, boolean test, boolean unwanted, long startedAt, int outcomesBefore) {
      this.info = info;
      this.test = test;
      this.unwanted = unwanted;
      this.startedAt = startedAt;
      this.outcomesBefore = outcomesBefore;
    }

    boolean isLeaf() {
      return test && !hasChildren;
    }

    /** Whether it gets a result itself. A class does not: its failure is given to its tests. */
    boolean hasOwnResult() {
      return isLeaf() || info.methodName() != null;
    }
  }

  final OutcomeRevisions revisions = new OutcomeRevisions();

  private final ForkFiles files;
  private final TestFork.Listener listener;
  private final Map<String, InvocationProgress> wanted = new LinkedHashMap<>();
  private final Map<String, Open> open = new LinkedHashMap<>();
  private final List<String> finishedClasses = new ArrayList<>();
  private @Nullable Verdict brokenBatch;
  private LogOffsets mark;
  private long now;
  private long testMs;
  private int outcomes;

  /** The output before {@code start} belongs to other outcomes. */
  OutcomeTracker(
      List<Target> targets, ForkFiles files, TestFork.Listener listener, LogOffsets start) {
    this.mark = start;
    this.files = files;
    this.listener = listener;
    want(targets);
  }

  void want(List<Target> targets) {
    for (Target target : targets) {
      wanted
          .computeIfAbsent(target.test().id(), id -> new InvocationProgress())
          .targets
          .add(target);
    }
  }

  int outcomes() {
    return outcomes;
  }

  /** The time spent in tests, as opposed to the JVM's and the classes' set-up. */
  long testMs() {
    return testMs;
  }

  /** The innermost test or container that is running. */
  @Nullable TestInfo running() {
    return open.values().stream().reduce((outer, inner) -> inner).map(n -> n.info).orElse(null);
  }

  void on(Message event) {
    switch (event.type()) {
      case Protocol.STARTED -> started(event);
      case Protocol.FINISHED -> finished(event);
      case Protocol.BROKEN -> brokenBatch = Verdict.fromEvent(Verdict.Kind.FAILED, event);
      default -> {}
    }
  }

  private void started(Message event) {
    now = event.number("at");
    Open parent = parentOf(event.get("uid"));
    TestInfo info = named(TestInfo.of(event), parent);
    if (parent != null) {
      parent.hasChildren = true;
      parent.openChildren++;
    }
    InvocationProgress progress = progressOf(info);
    boolean unwanted = progress == null ? event.flag("unwanted") : !progress.wants(info.id());
    Open node = new Open(info, event.flag("test"), unwanted, now, outcomes);
    open.put(event.get("uid"), node);
    if (progress != null) {
      progress.started(info.id());
    }
    if (node.test && !unwanted) {
      listener.started(info);
    }
  }

  private static TestInfo named(TestInfo info, @Nullable Open parent) {
    List<Integer> indices = info.parsedId().indices();
    int depth = indices.size();
    String enclosing = parent == null ? null : parent.info.invocation();
    boolean hasOwnIndex = depth > (parent == null ? 0 : parent.info.parsedId().indices().size());
    return info.asInvocation(
        hasOwnIndex
            ? InvocationNames.of(enclosing, info.displayName(), indices.get(depth - 1))
            : enclosing);
  }

  private void finished(Message event) {
    now = event.number("at");
    String uniqueId = event.get("uid");
    Open node = open.remove(uniqueId);
    if (node == null) {
      return;
    }
    Open parent = parentOf(uniqueId);
    if (parent != null) {
      parent.openChildren--;
      parent.ranATest |= node.ranATest || (node.isLeaf() && !"skipped".equals(event.get("status")));
    }
    Verdict verdict =
        Verdict.fromEvent(
            Verdict.Kind.valueOf(event.get("status").toUpperCase(Locale.ROOT)), event);
    LogOffsets end = mark.advancedTo(event);
    boolean passed = verdict.kind() == Verdict.Kind.PASSED;
    if (verdict.isFailure() && !node.isLeaf() && !node.unwanted) {
      listener.containerFailed(node.info, verdict, !node.hasOwnResult() && !node.ranATest);
    }
    if (node.unwanted) {
      mark = end;
    } else if (node.hasOwnResult()) {
      if (node.isLeaf() || verdict.isFailure() || (!passed && !node.hasChildren)) {
        long waited = event.find("waited") == null ? 0 : event.number("waited");
        report(node.info, verdict, Math.max(0, now - node.startedAt - waited), end);
      } else if (!node.hasChildren && wantsFirstInvocation(node.info)) {
        report(node.info, Verdict.EMPTY, now - node.startedAt, end);
      }
    } else {
      if (!passed) {
        chargeContainer(node, uniqueId, verdict, end);
      }
      if (node.info.className() != null) {
        finishedClasses.add(uniqueId);
      }
    }
    if (outcomes > node.outcomesBefore) {
      giveOutputToLast(end);
    }
    settle(node.info);
  }

  /** If so, and the test has no children, then it is empty rather than already used up. */
  private boolean wantsFirstInvocation(TestInfo test) {
    InvocationProgress progress = wanted.get(test.id());
    return progress != null
        && progress.targets.stream()
            .map(Target::range)
            .anyMatch(
                range -> range == null || (range.endless() && range.first().equals(List.of(1))));
  }

  /** One invocation of a class failed or was skipped before any of its tests started. */
  private void chargeClassInvocation(Open node, Verdict verdict, LogOffsets end) {
    List<Integer> indices = node.info.parsedId().indices();
    String template = CLASS_INVOCATION.matcher(requireNonNull(node.info.uniqueId())).replaceAll("");
    LogOffsets start = mark;
    for (InvocationProgress progress : wanted.values()) {
      if (progress.test().isWithin(template) && progress.reaches(indices)) {
        TestInfo test = progress.test().withId(progress.test().parsedId().at(indices).toString());
        progress.started(test.id());
        mark = start;
        report(test.asInvocation(node.info.invocation()), verdict, 0, end);
      }
    }
  }

  private void chargeContainer(Open node, String uniqueId, Verdict verdict, LogOffsets end) {
    int before = outcomes;
    if (before == node.outcomesBefore
        && uniqueId.startsWith("[class-template-invocation:", uniqueId.lastIndexOf('['))) {
      chargeClassInvocation(node, verdict, end);
    }
    charge(untouched(uniqueId), verdict, end);
    if (verdict.isFailure() && before > node.outcomesBefore) {
      revisions.overrule(node.outcomesBefore, before, uniqueId, verdict);
    } else if (verdict.isFailure() && outcomes == before) {
      report(node.info, verdict, now - node.startedAt, end);
    }
  }

  /**
   * Accounts for the fork's end.
   *
   * @param death the verdict for what was running; null if the worker finished or stopped in order
   * @return what another fork should run
   */
  List<Target> close(Exit exit, @Nullable Verdict death) {
    LogOffsets end = files.printed();
    if (death != null) {
      blame(death, exit, end);
    } else if (!"true".equals(exit.said(Protocol.DONE, "early"))) {
      chargeMissing(end);
    }
    return remaining(end);
  }

  /** As {@link #close}, where the worker has run all its batches and offers a rerun. */
  List<Target> closeAt(Message offer) {
    LogOffsets end = mark.advancedTo(offer);
    chargeMissing(end);
    return remaining(end);
  }

  boolean isBroken() {
    return brokenBatch != null;
  }

  private List<Target> remaining(LogOffsets end) {
    List<Target> remaining = new ArrayList<>();
    for (InvocationProgress progress : wanted.values()) {
      if (progress.isStranded() && !isInFinishedClass(progress)) {
        String message = "its JVM ended, and its further invocations cannot be selected";
        report(progress.test(), Verdict.of(Verdict.Kind.NOT_RUN, message), 0, end);
      }
      remaining.addAll(progress.remaining());
    }
    giveOutputToLast(end);
    return remaining;
  }

  private void blame(Verdict death, Exit exit, LogOffsets end) {
    List<Open> innermost = open.values().stream().filter(node -> node.openChildren == 0).toList();
    for (Open node : innermost) {
      if (node.hasOwnResult() && !node.unwanted) {
        report(node.info, death, now - node.startedAt + exit.quietMs(), end);
        InvocationProgress progress = progressOf(node.info);
        if (progress != null) {
          progress.started(node.info.id());
        }
        settle(node.info);
      } else if (death.isFailure()) {
        String container = node.unwanted ? "" : requireNonNull(node.info.uniqueId());
        blameContainer(container, node.outcomesBefore, death, end);
      }
    }
    if (innermost.isEmpty() && death.isFailure()) {
      blameContainer("", 0, death, end);
    }
  }

  /** The JVM died outside any test: before the container's first, between two, or after all. */
  private void blameContainer(String uniqueId, int outcomesBefore, Verdict death, LogOffsets end) {
    List<InvocationProgress> waiting = untouched(uniqueId);
    if (waiting.isEmpty() && outcomes > outcomesBefore) {
      revisions.overrule(outcomesBefore, outcomes, death.prefixed("after the test: "));
      return;
    }
    if (waiting.isEmpty()) {
      // Unless some test gets this verdict, the same fork would be started again without end.
      waiting = wanted.values().stream().filter(progress -> !progress.settled).toList();
    } else if (outcomes > outcomesBefore) {
      waiting = waiting.subList(0, 1);
    }
    charge(waiting, death.prefixed("before the test started: "), end);
  }

  private void chargeMissing(LogOffsets end) {
    int before = outcomes;
    for (InvocationProgress progress : untouched("")) {
      Verdict verdict = brokenBatch;
      if (verdict == null && progress.mayHaveNoInvocations() && isInFinishedClass(progress)) {
        continue;
      }
      if (verdict == null) {
        verdict =
            isInFinishedClass(progress)
                ? Verdict.of(Verdict.Kind.NOT_RUN, "its class ran without it")
                : Verdict.of(
                    Verdict.Kind.FAILED, "it was discovered, but not found in its own JVM");
      }
      charge(List.of(progress), verdict, end);
    }
    if (brokenBatch != null && !open.isEmpty()) {
      wanted.values().stream()
          .filter(progress -> !progress.settled)
          .forEach(progress -> charge(List.of(progress), requireNonNull(brokenBatch), end));
    }
    if (brokenBatch != null && outcomes == before) {
      // Every test already has a verdict, as when a session listener fails to close.
      revisions.overrule(0, outcomes, brokenBatch.prefixed("after the test: "));
    }
    for (Open node : open.values()) {
      if (brokenBatch == null && node.isLeaf() && !node.unwanted) {
        String message = "it started, and its engine never said how it ended";
        report(node.info, Verdict.of(Verdict.Kind.FAILED, message), now - node.startedAt, end);
      }
    }
    // Whatever else has started is over, whether or not its engine said so.
    wanted.values().forEach(progress -> progress.settled = true);
  }

  private boolean isInFinishedClass(InvocationProgress progress) {
    return finishedClasses.stream().anyMatch(progress.test()::isWithin);
  }

  private List<InvocationProgress> untouched(String container) {
    return wanted.values().stream()
        .filter(p -> !p.settled && p.position == null && p.test().isWithin(container))
        .toList();
  }

  /** Gives each of them the verdict, and the same output. */
  private void charge(List<InvocationProgress> tests, Verdict verdict, LogOffsets end) {
    LogOffsets start = mark;
    for (InvocationProgress progress : tests) {
      mark = start;
      progress.settled = true;
      report(progress.test(), verdict, 0, end);
    }
  }

  private void report(TestInfo test, Verdict verdict, long durationMs, LogOffsets end) {
    // A log starts again when something opens /dev/stdout or /dev/stderr to write.
    LogSlice out = new LogSlice(files.stdout(), end.out() < mark.out() ? 0 : mark.out(), end.out());
    LogSlice err = new LogSlice(files.stderr(), end.err() < mark.err() ? 0 : mark.err(), end.err());
    mark = end;
    outcomes++;
    testMs += durationMs;
    listener.finished(new TestOutcome(test, verdict, durationMs, List.of(), out, err));
  }

  private void giveOutputToLast(LogOffsets end) {
    if (outcomes > 0 && (end.out() > mark.out() || end.err() > mark.err())) {
      revisions.extendOutput(outcomes - 1, end);
      mark = end;
    }
  }

  private void settle(TestInfo info) {
    InvocationProgress progress = wanted.get(info.id());
    if (progress != null) {
      progress.settled = true;
    }
  }

  private @Nullable InvocationProgress progressOf(TestInfo info) {
    return info.parsedId().findIn(wanted);
  }

  private @Nullable Open parentOf(String uniqueId) {
    return open.get(uniqueId.substring(0, Math.max(0, uniqueId.lastIndexOf("/["))));
  }
}
