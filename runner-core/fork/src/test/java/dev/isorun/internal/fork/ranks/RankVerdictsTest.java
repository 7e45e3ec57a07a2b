package dev.isorun.internal.fork.ranks;

import static dev.isorun.internal.fork.model.Verdict.Kind.CRASHED;
import static dev.isorun.internal.fork.model.Verdict.Kind.FAILED;
import static dev.isorun.internal.fork.model.Verdict.Kind.NOT_RUN;
import static dev.isorun.internal.fork.model.Verdict.Kind.PASSED;
import static dev.isorun.internal.fork.model.Verdict.Kind.SKIPPED;
import static dev.isorun.internal.fork.model.Verdict.Kind.TIMED_OUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.fork.model.LogSlice;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.fork.model.TestOutcome;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.fork.process.Exit;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The verdict of three ranks, from what each did and in which order. No process is started. */
@Timeout(60)
class RankVerdictsTest {
  private static final TestInfo TEST = new TestInfo("T#t", null, "T", "t", "t");
  private static final ForkFiles FILES = new ForkFiles(Path.of("absent"), Path.of("absent"));

  private Rendezvous rendezvous = new Rendezvous(3);
  private final Map<Integer, Verdict> verdicts = new HashMap<>();
  private final Map<Integer, String> stacks = new HashMap<>();
  private final Map<Integer, String> skips = new HashMap<>();
  private final Set<Integer> takenDown = new HashSet<>();

  /** As {@link RankGroup} reports a rank's outcome. */
  private void ends(int rank, Verdict.Kind kind, String message) {
    verdicts.put(rank, Verdict.of(kind, message));
    if (kind != TIMED_OUT) {
      rendezvous.left(rank, verdicts.get(rank));
    }
  }

  private RankChannel.Reply barrier(int rank) {
    try {
      return rendezvous.meet(rank, RankChannel.Call.BARRIER, 0, new byte[0]);
    } catch (InterruptedException e) {
      return null;
    }
  }

  private RankVerdicts.Ended ended(int rank) {
    LogSlice none = new LogSlice(FILES.stdout(), 0, 0);
    Map<String, Message> events =
        stacks.containsKey(rank)
            ? Map.of(
                Protocol.THREADS, new Message(Protocol.THREADS).with("trace", stacks.get(rank)))
            : Map.of();
    return new RankVerdicts.Ended(
        new Exit(Exit.Cause.ITSELF, 0, 1, 0, 0, events, List.of(), List.of()),
        verdicts.containsKey(rank)
            ? Map.of(TEST.id(), new TestOutcome(TEST, verdicts.get(rank), 0, List.of(), none, none))
            : Map.of(),
        FILES,
        takenDown.contains(rank),
        skips.get(rank));
  }

  private TestOutcome merged() {
    return new RankVerdicts(IntStream.range(0, 3).mapToObj(this::ended).toList(), rendezvous, FILES)
        .merge()
        .get(0);
  }

  private static String text(TestOutcome outcome) {
    return outcome.verdict().kind() + " " + outcome.verdict().message();
  }

  private List<String> ofRanks() {
    return merged().ranks().stream().map(rank -> text(rank.outcome())).toList();
  }

  @Test
  void aGoogleTestCaseThatOtherRanksSkipHasTheVerdictOfRankZero() {
    for (int rank : List.of(1, 2)) {
      skips.put(rank, "serial");
      verdicts.put(rank, Verdict.of(SKIPPED, "serial"));
    }

    ends(0, PASSED, null);
    assertThat(text(merged())).isEqualTo("PASSED null");
    assertThat(merged().warnings()).containsExactly("rank 1 skipped: serial");
    ends(0, TIMED_OUT, "timed out");
    assertThat(text(merged())).isEqualTo("TIMED_OUT timed out; rank 1 skipped: serial");
    ends(0, FAILED, "late");
    assertThat(text(merged())).isEqualTo("FAILED rank 0 failed first: late");
  }

  @Test
  void ranksThatAreReleasedOrEndedAreSkippedAndTheFirstFailureIsTheVerdict() {
    ends(2, FAILED, "wrong byte");
    ends(0, SKIPPED, barrier(0).reason());
    ends(1, NOT_RUN, "cancelled");

    assertThat(text(merged())).isEqualTo("FAILED rank 2 failed first: wrong byte");
    assertThat(ofRanks())
        .containsExactly(
            "SKIPPED released: rank 2 failed first",
            "SKIPPED released: rank 2 failed first, so this one was ended",
            "FAILED wrong byte");
  }

  @Test
  void aCauseThatIsReportedAfterItsEffectIsStillShown() {
    ends(0, FAILED, "remote error");
    ends(2, FAILED, "remote error");
    ends(1, FAILED, "wrong byte");

    assertThat(text(merged()))
        .isEqualTo("FAILED rank 0 failed first: remote error\nrank 1 failed too: wrong byte");
  }

  @Test
  void aWrappedReleaseIsNoFailureButAFailureThatQuotesOneIs() {
    ends(0, SKIPPED, "no device");
    barrier(1);
    rendezvous.failedByRelease(1);
    ends(1, FAILED, "wrapped");
    ends(2, FAILED, barrier(2).reason());

    assertThat(text(merged())).startsWith("FAILED rank 2 failed after rank 0 skipped: released");
    assertThat(ofRanks().get(1)).isEqualTo("SKIPPED released: rank 0 skipped first");
  }

  @Test
  void aSkipIsTheRanksOwnWhateverItsText() {
    ends(1, SKIPPED, "released: not yet");
    ends(0, SKIPPED, barrier(0).reason());
    ends(2, PASSED, null);

    assertThat(text(merged())).isEqualTo("SKIPPED rank 1 skipped first: released: not yet");
  }

  @Test
  void aFailureSurvivesACleanUpThatIsCutOffOrTimesOut() {
    rendezvous.left(1, Verdict.of(FAILED, "wrong byte"));
    rendezvous.left(2, Verdict.of(FAILED, "wrong size"));
    ends(0, TIMED_OUT, "timed out");
    ends(1, TIMED_OUT, "timed out");
    ends(2, NOT_RUN, "cancelled");

    assertThat(text(merged()))
        .isEqualTo("FAILED rank 1 failed first: wrong byte\nrank 2 failed too: wrong size");
  }

  @Test
  void noRankIsBlamedWhenTheLauncherEndsThemAll() {
    takenDown.addAll(List.of(0, 1, 2));
    takenDown.forEach(rank -> ends(rank, CRASHED, "killed by SIGTERM"));

    assertThat(text(merged())).startsWith("CRASHED the launcher ended the ranks");
  }

  @Test
  void aTimeoutNamesTheMissingRankAndShowsEqualStacksOnce() throws InterruptedException {
    for (int rank = 0; rank < 2; rank++) {
      // The arrival is recorded before the interrupt ends the wait.
      Thread.currentThread().interrupt();
      barrier(rank);
      stacks.put(
          rank,
          """
          "main" RUNNABLE
          \tat java.base/sun.nio.ch.SocketDispatcher.read0(Native Method)
          \tat dev.isorun.internal.api.JoinedRank.barrier(JoinedRank.java:1)
          \tat T.t(T.java:5)
          """);
    }
    stacks.put(2, "\"main\" RUNNABLE\n\tat T.t(T.java:4)\n");
    rendezvous.timeOut();
    stacks.keySet().forEach(rank -> ends(rank, TIMED_OUT, "timed out"));

    assertThat(text(merged()))
        .isEqualTo(
            "TIMED_OUT timed out; rank 2 never reached the barrier that ranks 0, 1 waited in");
    assertThat(merged().verdict().trace())
        .isEqualTo(
            """
            --- ranks 0, 1 ---
            waits in Rank.barrier
            \tat T.t(T.java:5)
            --- rank 2 ---
            "main" RUNNABLE
            \tat T.t(T.java:4)
            """);
  }

  @Test
  void itPassesOnlyIfAllDoAndNoOrderHidesAFailure() {
    Random random = new Random(17);
    for (int round = 0; round < 2000; round++) {
      rendezvous = new Rendezvous(3);
      List<Integer> order = new ArrayList<>(List.of(0, 1, 2));
      Collections.shuffle(order, random);
      order.forEach(rank -> ends(rank, Verdict.Kind.values()[random.nextInt(6)], "of " + rank));

      Verdict verdict = merged().verdict();

      assertThat(verdict.kind() == PASSED)
          .as("%s", verdicts)
          .isEqualTo(verdicts.values().stream().allMatch(each -> each.kind() == PASSED));
      assertThat(verdict.isFailure())
          .as("%s", verdicts)
          .isEqualTo(verdicts.values().stream().anyMatch(Verdict::isFailure));
    }
  }
}
