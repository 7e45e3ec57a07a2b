package dev.isorun.internal.fork.ranks;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.model.LogSlice;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.fork.model.TestOutcome;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.LogOffsets;
import dev.isorun.internal.fork.run.TestFork;
import dev.isorun.internal.worker.Protocol;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Makes one outcome for each test from those of its ranks. */
record RankVerdicts(List<Ended> ranks, Rendezvous rendezvous, ForkFiles files) {
  private static final Pattern COLLECTIVE =
      Pattern.compile("\\.JoinedRank\\.(barrier|broadcast|allGather)\\(");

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
   * @param takenDown whether the launcher ended it unasked
   */
  record Ended(
      TestFork.Report report,
      Map<String, TestOutcome> outcomes,
      ForkFiles files,
      boolean takenDown) {}

  List<TestOutcome> merge() {
    Map<String, TestInfo> tests = new LinkedHashMap<>();
    ranks.forEach(
        rank -> rank.outcomes().forEach((id, outcome) -> tests.putIfAbsent(id, outcome.test())));
    return tests.values().stream().map(this::merge).toList();
  }

  private TestOutcome merge(TestInfo test) {
    List<TestOutcome.OfRank> parts = new ArrayList<>();
    List<String> warnings = new ArrayList<>();
    for (int rank = 0; rank < ranks.size(); rank++) {
      TestOutcome part = part(rank, test);
      parts.add(new TestOutcome.OfRank(part, ranks.get(rank).report().exit().pid()));
      for (String warning : part.warnings()) {
        warnings.add("rank " + rank + ": " + warning);
      }
    }
    LogSlice none = new LogSlice(files.stdout(), 0, 0);
    long durationMs = parts.stream().mapToLong(part -> part.outcome().durationMs()).max().orElse(0);
    return new TestOutcome(
        test,
        verdict(parts.stream().map(part -> part.outcome().verdict()).toList()),
        durationMs,
        warnings,
        none,
        none,
        parts);
  }

  private TestOutcome part(int rank, TestInfo test) {
    Ended ended = ranks.get(rank);
    LogOffsets end = ended.files().printed();
    TestOutcome own =
        ended
            .outcomes()
            .getOrDefault(
                test.id(),
                new TestOutcome(
                    test,
                    Verdict.of(Verdict.Kind.NOT_RUN, "this rank did not get to it"),
                    0,
                    List.of(),
                    new LogSlice(ended.files().stdout(), 0, end.out()),
                    new LogSlice(ended.files().stderr(), 0, end.err())));
    Verdict verdict = own.verdict();
    Integer first = rendezvous.first();
    if (first != null && wasTakenDown(first) && ended.takenDown()) {
      // No rank went first: that one was only noticed first.
      verdict = TAKEN_DOWN;
    } else if (first != null && verdict.kind() == Verdict.Kind.NOT_RUN && first == rank) {
      verdict = requireNonNull(rendezvous.partingWords(rank));
    } else if (first != null && first != rank) {
      String released =
          RankChannel.RELEASED
              + Rendezvous.whoWent(first, requireNonNull(rendezvous.partingWords(first)));
      if (verdict.kind() == Verdict.Kind.NOT_RUN
          || (ended.takenDown() && verdict.kind() == Verdict.Kind.CRASHED)) {
        verdict = Verdict.of(Verdict.Kind.SKIPPED, released + ", so this one was ended");
      } else if (verdict.kind() == Verdict.Kind.FAILED
          && String.valueOf(verdict.message()).contains(released)) {
        // A program has no way to skip but to throw, and a test may have wrapped what was thrown.
        verdict = Verdict.of(Verdict.Kind.SKIPPED, released);
      }
    }
    return new TestOutcome(
        test, verdict, own.durationMs(), own.warnings(), own.stdout(), own.stderr());
  }

  private boolean wasTakenDown(int rank) {
    return ranks.get(rank).takenDown()
        && requireNonNull(rendezvous.partingWords(rank)).kind() == Verdict.Kind.CRASHED;
  }

  private Verdict verdict(List<Verdict> verdicts) {
    // A skip hides no failure, even one that came after it.
    List<Predicate<Verdict>> byWeight =
        List.of(
            verdict -> verdict.isFailure() && verdict.kind() != Verdict.Kind.TIMED_OUT,
            Verdict::isFailure,
            verdict -> verdict.kind() == Verdict.Kind.NOT_RUN,
            verdict -> verdict.kind() == Verdict.Kind.SKIPPED && !Rendezvous.isRelease(verdict),
            Rendezvous::isRelease);
    Integer first = rendezvous.first();
    for (Predicate<Verdict> counts : byWeight) {
      int lead =
          first != null && counts.test(verdicts.get(first))
              ? first
              : IntStream.range(0, verdicts.size())
                  .filter(rank -> counts.test(verdicts.get(rank)))
                  .findFirst()
                  .orElse(-1);
      if (lead >= 0) {
        Verdict verdict = verdicts.get(lead);
        if (verdict.kind() == Verdict.Kind.TIMED_OUT) {
          return timedOut(verdict, verdicts);
        }
        if (verdict.kind() == Verdict.Kind.NOT_RUN
            || Rendezvous.isRelease(verdict)
            || verdict.equals(TAKEN_DOWN)) {
          return verdict;
        }
        String who = Rendezvous.whoWent(lead, verdict);
        return verdict.prefixed(
            (first == null || first == lead
                    ? who
                    : who.replace(" first", " after rank " + first + " skipped"))
                + ": ");
      }
    }
    return verdicts.get(0);
  }

  private Verdict timedOut(Verdict lead, List<Verdict> verdicts) {
    Map<String, SortedMap<Integer, String>> alike = new LinkedHashMap<>();
    for (int rank = 0; rank < verdicts.size(); rank++) {
      String stack = ranks.get(rank).report().exit().said(Protocol.THREADS, "trace");
      if (stack != null) {
        String shown = withoutChannel(stack);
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

  /** Puts the call that the test made in place of the frames that read the channel's socket. */
  private static String withoutChannel(String stack) {
    List<String> lines = stack.lines().toList();
    for (int i = 1; i < lines.size(); i++) {
      Matcher call = COLLECTIVE.matcher(lines.get(i));
      if (call.find()) {
        return lines.get(0).replaceFirst("RUNNABLE$", "waits in Rank." + call.group(1))
            + lines.stream().skip(i + 1L).collect(Collectors.joining("\n", "\n", "\n"));
      }
    }
    return stack;
  }
}
