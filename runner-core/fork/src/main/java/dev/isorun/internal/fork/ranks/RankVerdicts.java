package dev.isorun.internal.fork.ranks;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.model.LogSlice;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.fork.model.TestOutcome;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.fork.process.Exit;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.worker.protocol.Protocol;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Makes one outcome for each test from those of its ranks. */
record RankVerdicts(List<Ended> ranks, Rendezvous rendezvous, ForkFiles files) {
  private static final int MOST_LATER_FAILURES = 3;

  private static final Pattern LIBRARY_FRAME =
      Pattern.compile("[ /](java|sun|jdk|dev\\.isorun\\.internal\\.(api|fork))\\.");

  /** The names of generated classes, and the hashes of locks. */
  private static final Pattern OF_ONE_JVM =
      Pattern.compile("(\\$\\d+)?/0x\\p{XDigit}+|@\\p{XDigit}+");

  private static final Verdict TAKEN_DOWN =
      Verdict.of(
          Verdict.Kind.CRASHED,
          "the launcher ended the ranks, as it does on MPI_Abort, scancel or a job's time limit: see their stderr");

  /**
   * A rank whose process is over.
   *
   * @param outcomes by id
   * @param takenDown whether the launcher ended it without being asked to
   * @param skip why its GoogleTest case skipped, whatever became of the process afterwards
   */
  record Ended(
      Exit exit,
      Map<String, TestOutcome> outcomes,
      ForkFiles files,
      boolean takenDown,
      @Nullable String skip) {}

  /** How much a rank's verdict counts towards that of the test. The earliest constant wins. */
  private enum Weight {
    FAILURE,
    TIMEOUT,
    NOT_RUN,
    SKIP,
    RELEASE,
    PASS
  }

  private record Weighed(int rank, Verdict verdict, Weight weight) {
    static Weighed own(int rank, Verdict verdict) {
      return new Weighed(
          rank,
          verdict,
          switch (verdict.kind()) {
            case FAILED, CRASHED -> Weight.FAILURE;
            case TIMED_OUT -> Weight.TIMEOUT;
            case NOT_RUN -> Weight.NOT_RUN;
            case SKIPPED -> Weight.SKIP;
            case PASSED -> Weight.PASS;
          });
    }

    static Weighed released(int rank, String message) {
      return new Weighed(rank, Verdict.of(Verdict.Kind.SKIPPED, message), Weight.RELEASE);
    }
  }

  List<TestOutcome> merge() {
    Map<String, TestInfo> tests = new LinkedHashMap<>();
    ranks.forEach(
        rank -> rank.outcomes().forEach((id, outcome) -> tests.putIfAbsent(id, outcome.test())));
    return tests.values().stream().map(this::merge).toList();
  }

  private TestOutcome merge(TestInfo test) {
    List<TestOutcome.OfRank> parts = new ArrayList<>();
    List<Weighed> verdicts = new ArrayList<>();
    List<String> warnings = new ArrayList<>();
    for (int rank = 0; rank < ranks.size(); rank++) {
      TestOutcome own = outcome(ranks.get(rank), test);
      Weighed weighed = weigh(rank, own.verdict());
      verdicts.add(weighed);
      parts.add(
          new TestOutcome.OfRank(
              new TestOutcome(
                  test,
                  weighed.verdict(),
                  own.durationMs(),
                  own.warnings(),
                  own.stdout(),
                  own.stderr()),
              ranks.get(rank).exit().pid()));
      for (String warning : own.warnings()) {
        warnings.add("rank " + rank + ": " + warning);
      }
    }
    LogSlice none = new LogSlice(files.stdout(), 0, 0);
    long durationMs = parts.stream().mapToLong(part -> part.outcome().durationMs()).max().orElse(0);
    Verdict verdict = verdict(verdicts);
    String skip = firstSkip();
    if (skip != null && verdict.kind() == Verdict.Kind.TIMED_OUT) {
      verdict = verdict.withMessage(verdict.message() + "; " + skip);
    } else if (skip != null
        && verdict.kind() == Verdict.Kind.SKIPPED
        && verdicts.get(0).weight() == Weight.PASS) {
      // A serial case in an MPI binary. Rank 0 speaks for it, as in the binary's own output.
      verdict = verdicts.get(0).verdict();
      warnings.add(skip);
    }
    return new TestOutcome(test, verdict, durationMs, warnings, none, none, parts);
  }

  private @Nullable String firstSkip() {
    for (int rank = 0; rank < ranks.size(); rank++) {
      if (ranks.get(rank).skip() != null) {
        return "rank " + rank + " skipped: " + ranks.get(rank).skip();
      }
    }
    return null;
  }

  private static TestOutcome outcome(Ended ended, TestInfo test) {
    Verdict notRun = Verdict.of(Verdict.Kind.NOT_RUN, "this rank did not get to it");
    LogSlice out = LogSlice.of(ended.files().stdout());
    LogSlice err = LogSlice.of(ended.files().stderr());
    return ended
        .outcomes()
        .getOrDefault(test.id(), new TestOutcome(test, notRun, 0, List.of(), out, err));
  }

  /** Tells what a rank did itself from what happened to it because another one left. */
  private Weighed weigh(int rank, Verdict verdict) {
    Integer first = rendezvous.first();
    if (first == null) {
      return Weighed.own(rank, verdict);
    }
    boolean takenDown = ranks.get(rank).takenDown();
    if (takenDown && wasTakenDown(first)) {
      // No rank went first: that one was only noticed first.
      return Weighed.own(rank, TAKEN_DOWN);
    }
    if (rendezvous.isRelease(rank, verdict)) {
      return Weighed.released(rank, rendezvous.releaseMessage());
    }
    boolean cutOff =
        verdict.kind() == Verdict.Kind.NOT_RUN
            || (takenDown && verdict.kind() == Verdict.Kind.CRASHED);
    Verdict reported = rendezvous.departureOf(rank);
    boolean hungAfterFailing =
        verdict.kind() == Verdict.Kind.TIMED_OUT && reported != null && reported.isFailure();
    if (reported != null && !wasTakenDown(rank) && (cutOff || hungAfterFailing)) {
      // It had reported its end, and was killed while it cleaned up.
      return Weighed.own(rank, reported);
    }
    return cutOff && rank != first
        ? Weighed.released(rank, rendezvous.releaseMessage() + ", so this one was ended")
        : Weighed.own(rank, verdict);
  }

  private boolean wasTakenDown(int rank) {
    return ranks.get(rank).takenDown()
        && requireNonNull(rendezvous.departureOf(rank)).kind() == Verdict.Kind.CRASHED;
  }

  private Verdict verdict(List<Weighed> verdicts) {
    Integer first = rendezvous.first();
    Weighed lead =
        Collections.min(
            verdicts,
            Comparator.comparing(Weighed::weight)
                .thenComparing(each -> first == null || each.rank() != first));
    Verdict verdict = lead.verdict();
    if (lead.weight() == Weight.TIMEOUT) {
      return timedOut(verdict);
    }
    if (verdict.equals(TAKEN_DOWN)
        || (lead.weight() != Weight.FAILURE && lead.weight() != Weight.SKIP)) {
      return verdict;
    }
    String when =
        first == null || first == lead.rank() ? " first: " : " after rank " + first + " skipped: ";
    Verdict named = verdict.prefixed(Rendezvous.describe(lead.rank(), verdict) + when);
    return named.withMessage(named.message() + laterFailures(lead, verdicts));
  }

  /**
   * The first rank to report need not be the cause: one that closes a connection on its way out
   * makes its peer fail sooner than itself. So the other ranks' different messages are shown too.
   */
  private static String laterFailures(Weighed lead, List<Weighed> verdicts) {
    Set<String> seen = new HashSet<>(Set.of(String.valueOf(lead.verdict().message())));
    return verdicts.stream()
        .filter(each -> each.weight() == Weight.FAILURE && !each.verdict().equals(TAKEN_DOWN))
        .filter(each -> seen.add(String.valueOf(each.verdict().message())))
        .limit(MOST_LATER_FAILURES)
        .map(
            each ->
                "\n%s too: %s"
                    .formatted(
                        Rendezvous.describe(each.rank(), each.verdict()), each.verdict().message()))
        .collect(Collectors.joining());
  }

  private Verdict timedOut(Verdict lead) {
    Map<String, SortedMap<Integer, String>> alike = new LinkedHashMap<>();
    for (int rank = 0; rank < ranks.size(); rank++) {
      String stack = ranks.get(rank).exit().said(Protocol.THREADS, "trace");
      if (stack != null) {
        String call = rendezvous.stalledIn(rank);
        String shown = call == null ? stack : waitingIn(call, stack);
        alike
            .computeIfAbsent(OF_ONE_JVM.matcher(shown).replaceAll(""), key -> new TreeMap<>())
            .put(rank, shown);
      }
    }
    StringBuilder stacks = new StringBuilder();
    for (SortedMap<Integer, String> same : alike.values()) {
      stacks.append(
          "--- " + Rendezvous.ranks(same.keySet()) + " ---\n" + same.get(same.firstKey()));
    }
    return new Verdict(
        lead.kind(),
        lead.message() + requireNonNullElse(rendezvous.stall(), ""),
        stacks.isEmpty() ? null : stacks.toString(),
        null,
        null);
  }

  /** Replaces the frames that read the channel's socket by the call that the rank waits in. */
  private static String waitingIn(String call, String stack) {
    return stack
        .lines()
        .skip(1)
        .dropWhile(frame -> LIBRARY_FRAME.matcher(frame).find())
        .collect(Collectors.joining("\n", "waits in Rank." + call + "\n", "\n"));
  }
}
