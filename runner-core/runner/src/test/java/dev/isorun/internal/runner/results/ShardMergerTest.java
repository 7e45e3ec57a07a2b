package dev.isorun.internal.runner.results;

import static dev.isorun.internal.runner.results.Samples.all;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isorun.internal.fork.base.UsageException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShardMergerTest {
  @TempDir Path directory;
  private int files;

  @Test
  void everyForkIndexStillNamesItsFork() {
    List<Path> shards =
        List.of(shard("3/3", "p", "A#a"), shard("2/3", "p"), shard("1/3", "p", "B#b"));
    try (StoredResults merged = ShardMerger.merge(shards)) {
      assertThat(all(merged)).extracting(TestResult::id).containsExactly("A#a", "B#b");
      for (TestResult test : all(merged)) {
        for (Outcome outcome :
            List.of(test.outcome(), test.attempts().get(0), test.ranks().get(0))) {
          assertThat(merged.forks().get(outcome.fork()).order()).containsExactly(test.id());
        }
      }
      assertThat(merged.forks()).extracting(ForkRecord::slot).containsExactly(1, 5);
      assertThat(merged.run())
          .extracting(RunInfo::shard, RunInfo::jobs, RunInfo::complete, RunInfo::planHash)
          .containsExactly(null, 6, true, "p");
    }
  }

  @Test
  void aKilledShardMakesTheWholeIncomplete() {
    Path killed = directory.resolve("killed");
    try (Journal journal = Journal.create(killed, Samples.run("p", "1/2"))) {
      journal.record(Samples.test("K#k", Status.PASSED));
    }
    try (StoredResults merged =
        ShardMerger.merge(List.of(killed.resolve(Journal.FILE_NAME), shard("2/2", "p", "A#a")))) {
      assertThat(merged.run().complete()).isFalse();
      assertThat(all(merged)).extracting(test -> test.outcome().fork()).containsExactly(1, 0);
    }
  }

  @Test
  void refusesWithTheReason() {
    assertRefused("shard 2/3 is missing", shard("1/3", "p"), shard("3/3", "p"));
    assertRefused("11/999999999 and 999999988 more are missing", shard("1/999999999", "p"));
    assertRefused("shard 1/2 is given twice", shard("1/2", "p"), shard("1/2", "p"));
    assertRefused("another plan: its planHash is q", shard("1/2", "p"), shard("2/2", "q"));
    assertRefused("another plan: it is shard 2/3", shard("1/2", "p"), shard("2/3", "p"));
    assertRefused("a whole run, not a shard", shard(null, "p"));
    assertRefused("'3/2' is not a shard", shard("3/2", "p"));
    assertRefused("A#a is in", shard("1/2", "p", "A#a"), shard("2/2", "p", "A#a"));
    assertRefused("nothing to merge");
  }

  private static void assertRefused(String reason, Path... shards) {
    assertThatThrownBy(() -> ShardMerger.merge(List.of(shards)))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining(reason);
  }

  private Path shard(String shard, String planHash, String... ids) {
    Path file = directory.resolve(++files + ".json");
    try (Journal journal = Journal.create(directory, Samples.run(planHash, shard))) {
      for (String id : ids) {
        Outcome outcome = Samples.outcome(Status.FAILED, null, null, "");
        journal.record(
            Samples.test(id, Status.FAILED).with(outcome, List.of(outcome), List.of(outcome)));
        journal.record(0, Samples.fork(1, 0, id));
      }
      ResultsFile.write(journal, file);
    }
    return file;
  }
}
