package dev.isorun.internal.fork;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.worker.Protocol;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Makes one outcome for each test from those of its ranks. */
record RankVerdicts(List<Ended> ranks, Rendezvous rendezvous, ForkFiles files) {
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
      boolean takenDown,
      List<String> leftovers) {}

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
    Output none = new Output(files.stdout(), 0, 0);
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
    Mark end = ended.files().printed();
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
                    new Output(ended.files().stdout(), 0, end.out()),
                    new Output(ended.files().stderr(), 0, end.err())));
    Verdict verdict = own.verdict();
    Integer first = rendezvous.first();
    if (first != null && verdict.kind() == Verdict.Kind.NOT_RUN && first == rank) {
      verdict = requireNonNull(rendezvous.partingWords(rank));
    } else if (first != null
        && first != rank
        && (verdict.kind() == Verdict.Kind.NOT_RUN
            || (ended.takenDown() && verdict.kind() == Verdict.Kind.CRASHED))) {
      verdict =
          Verdict.of(
              Verdict.Kind.SKIPPED,
              RankChannel.RELEASED
                  + Rendezvous.whoWent(first, requireNonNull(rendezvous.partingWords(first)))
                  + ", so this one was ended");
    }
    List<String> warnings = new ArrayList<>(own.warnings());
    ended.leftovers().forEach(name -> warnings.add("left a process running, now ended: " + name));
    return new TestOutcome(test, verdict, own.durationMs(), warnings, own.stdout(), own.stderr());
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
        if (verdict.kind() == Verdict.Kind.NOT_RUN || Rendezvous.isRelease(verdict)) {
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
    StringBuilder stacks = new StringBuilder();
    for (int rank = 0; rank < verdicts.size(); rank++) {
      String stack = ranks.get(rank).report().exit().said(Protocol.THREADS, "trace");
      if (stack != null) {
        stacks.append("--- rank " + rank + " ---\n").append(stack);
      }
    }
    return new Verdict(
        lead.kind(),
        lead.message() + requireNonNullElse(rendezvous.stall(), ""),
        stacks.isEmpty() ? null : stacks.toString(),
        null,
        null);
  }
}
