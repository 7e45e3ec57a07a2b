package dev.isorun.internal.fork.run;

import static dev.isorun.internal.fork.model.Verdict.Kind.FAILED;
import static dev.isorun.internal.fork.model.Verdict.Kind.PASSED;
import static org.assertj.core.api.Assertions.assertThat;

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
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OutcomeTrackerTest {
  private final List<TestOutcome> outcomes = new ArrayList<>();
  private final OutcomeTracker tracker =
      new OutcomeTracker(
          Stream.of("a", "b")
              .map(
                  name ->
                      new Target(new TestInfo("T#" + name, uid(name), "T", name, name), "T", null))
              .toList(),
          new ForkFiles(Path.of("absent"), Path.of("absent")),
          outcomes::add,
          LogOffsets.START);

  private static String uid(String name) {
    return "[engine:e]/[test:" + name + "]";
  }

  private void start(String name) {
    tracker.on(
        new Message(Protocol.STARTED)
            .with("uid", uid(name))
            .with("id", "T#" + name)
            .with("name", name)
            .with("test", true)
            .with("at", 0));
  }

  private void pass(String name, long printed) {
    start(name);
    tracker.on(
        new Message(Protocol.FINISHED)
            .with("uid", uid(name))
            .with("status", "passed")
            .with("at", 0)
            .with("out", printed)
            .with("err", 0));
  }

  private List<Verdict> verdictsAtTheEnd() {
    Exit exit = new Exit(Exit.Cause.ITSELF, 0, 1, 0, 0, Map.of(), List.of(), List.of());
    assertThat(tracker.close(exit, null)).isEmpty();
    return outcomes.stream()
        .map(
            outcome ->
                tracker.revisions.revise(outcomes.indexOf(outcome), false, outcome).verdict())
        .toList();
  }

  @Test
  void anErrorAfterTheLastTestFailsTheForksTests() {
    pass("a", 0);
    pass("b", 0);
    tracker.on(new Message(Protocol.BROKEN).with("message", "cannot close"));

    assertThat(verdictsAtTheEnd())
        .hasSize(2)
        .containsOnly(Verdict.of(FAILED, "after the test: cannot close"));
  }

  @Test
  void aTestThatItsEngineNeverFinishesDoesNotVanish() {
    start("a");
    pass("b", 0);

    assertThat(verdictsAtTheEnd()).extracting(Verdict::kind).containsExactly(PASSED, FAILED);
  }

  @Test
  void outputIsFoundInALogThatWasEmptied() {
    pass("a", 100);
    pass("b", 10);

    assertThat(outcomes.get(1).stdout()).returns(0L, LogSlice::from).returns(10L, LogSlice::to);
  }
}
