package dev.isorun.internal.runner.results;

import static dev.isorun.internal.runner.results.Samples.RUN;
import static dev.isorun.internal.runner.results.Samples.all;
import static dev.isorun.internal.runner.results.Samples.fork;
import static dev.isorun.internal.runner.results.Samples.test;
import static dev.isorun.internal.runner.results.Status.FAILED;
import static dev.isorun.internal.runner.results.Status.FLAKY;
import static dev.isorun.internal.runner.results.Status.NOT_RUN;
import static dev.isorun.internal.runner.results.Status.PASSED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.UsageException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JournalTest {
  @TempDir Path directory;

  @Test
  void aLaterResultReplacesTheEarlier() {
    try (Journal journal = Journal.create(directory.resolve("new"), RUN)) {
      assertThat(journal.record(test("B#b", FAILED))).isNull();
      assertThat(journal.record(test("A#a", PASSED))).isNull();
      assertThat(journal.record(test("B#b", FLAKY))).isEqualTo(FAILED);

      assertThat(all(journal)).containsExactly(test("A#a", PASSED), test("B#b", FLAKY));
      assertThat(journal.summary()).isEqualTo(new Summary(2, 1, 0, 0, 0, 0, 1, 0, 0));
      assertThat(journal.find("B#b")).contains(test("B#b", FLAKY));
      assertThat(journal.find("C#c")).isEmpty();
    }
  }

  @Test
  void resultsBeyondThoseInMemoryAreReadFromDisk() {
    TestResult large = test("A#a", null, Samples.outcome(FAILED, "", "", "x".repeat(4 << 20)));
    try (Journal journal = Samples.journal(directory, large, test("B#b", PASSED))) {
      journal.record(0, fork(1, 20));

      assertThat(all(journal)).containsExactly(large, test("B#b", PASSED));
      assertThat(all(journal).get(0)).isNotSameAs(large);
      assertThat(journal.forks()).containsExactly(fork(1, 20));
    }
  }

  @Test
  void forksKeepTheirIndices() {
    try (Journal journal = Journal.create(directory, RUN)) {
      journal.record(2, fork(1, 20));
      journal.record(0, fork(2, 0));
      assertThat(journal.forks()).containsExactly(fork(2, 0), Journal.UNKNOWN_FORK, fork(1, 20));
    }
  }

  @Test
  void aKilledRunShowsWhatNeverStarted() {
    try (Journal journal = Journal.create(directory, RUN)) {
      for (String id : List.of("A#a", "A#ab", "A#p(int[])@c{K=1}", "A#p(int[])@c{K=2}", "A#t")) {
        journal.planned(test(id, NOT_RUN));
      }
      journal.record(test("A#a", PASSED));
      journal.record(test("A#p(int[])[3]@c{K=1}", PASSED));
      journal.record(test("A#t[1][2]", FAILED));
      journal.record(0, fork(1, 100));
      assertThat(journal.summary().notRun()).isZero();
    }
    try (StoredResults recovered = recover()) {
      assertThat(all(recovered))
          .filteredOn(test -> test.status() == NOT_RUN)
          .extracting(TestResult::id)
          .containsExactly("A#ab", "A#p(int[])@c{K=2}");
      assertThat(recovered.summary().total()).isEqualTo(5);
      assertThat(recovered.run().complete()).isFalse();
      assertThat(recovered.run().durationMs()).isEqualTo(400);
    }
  }

  @Test
  void aKilledRunShowsTheSeriesThatAnotherForkWasToResume() {
    try (Journal journal = Journal.create(directory, RUN)) {
      for (String id : List.of("A#over", "A#resumed")) {
        journal.planned(test(id, NOT_RUN));
        journal.record(test(id + "[1]", PASSED));
        journal.resumed(id, 1);
      }
      journal.resumed("A#over", -1);
      journal.record(0, fork(1, 100));
    }
    try (StoredResults recovered = recover()) {
      assertThat(all(recovered))
          .extracting(TestResult::id)
          .containsExactly("A#over[1]", "A#resumed", "A#resumed[1]");
    }
  }

  @Test
  void aFinishedJournalReadsAsItWasLive() {
    try (Journal journal = Samples.journal(directory, test("A#a", PASSED))) {
      journal.planned(test("A#emptyFactory", NOT_RUN));
      journal.finish(RUN);
    }
    try (StoredResults recovered = recover()) {
      assertThat(all(recovered)).containsExactly(test("A#a", PASSED));
      assertThat(recovered.run()).isEqualTo(RUN);
    }
  }

  @Test
  void theLastLineMayBeTornAnywhere() throws IOException {
    Path file = directory.resolve(Journal.FILE_NAME);
    long whole;
    try (Journal journal = Samples.journal(directory, test("A#a", PASSED))) {
      whole = Files.size(file);
      journal.record(test("A#é😀", FAILED));
    }
    byte[] bytes = Files.readAllBytes(file);
    for (int length = (int) whole; length < bytes.length - 1; length++) {
      Files.write(file, Arrays.copyOf(bytes, length));
      try (StoredResults recovered = recover()) {
        assertThat(all(recovered)).containsExactly(test("A#a", PASSED));
      }
    }
  }

  @Test
  void damageBeforeTheEndIsAnError() throws IOException {
    Samples.journal(directory, test("A#a", PASSED)).close();
    Path file = directory.resolve(Journal.FILE_NAME);
    List<String> lines = new ArrayList<>(Files.readAllLines(file));
    lines.add(1, "{\"test\":");
    Files.write(file, lines);
    assertThatThrownBy(this::recover)
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("line 2 of the journal is damaged");
  }

  @Test
  void aFullDiskLosesOnlyTheResultThatDidNotFit() throws IOException {
    Path path = directory.resolve("small");
    RandomAccessFile smallDisk =
        new RandomAccessFile(path.toFile(), "rw") {
          @Override
          public void write(byte[] bytes) throws IOException {
            int room = (int) (1500 - getFilePointer());
            write(bytes, 0, Math.min(room, bytes.length));
            if (room < bytes.length) {
              throw new IOException("No space left on device");
            }
          }
        };
    try (Journal journal = new Journal(new LineFile(path, smallDisk, false), RUN)) {
      journal.record(test("A#a", PASSED));
      TestResult large = test("A#a", null, Samples.outcome(FAILED, "", "", "x".repeat(2000)));
      assertThatThrownBy(() -> journal.record(large))
          .isInstanceOf(SetupException.class)
          .hasMessageContaining("the disk is full");
      journal.record(test("A#b", PASSED));

      assertThat(all(journal)).containsExactly(test("A#a", PASSED), test("A#b", PASSED));
      assertThat(Files.readAllLines(path)).hasSize(2).allMatch(line -> line.endsWith("}}"));
    }
  }

  @Test
  void anInterruptDoesNotCloseIt() {
    try (Journal journal = Journal.create(directory, RUN)) {
      Thread.currentThread().interrupt();
      journal.record(test("A#a", PASSED));
      ResultsFile.write(journal, directory.resolve("results.json"));
      assertThat(all(journal)).hasSize(1);
    } finally {
      Thread.interrupted();
    }
  }

  private StoredResults recover() {
    return ResultsFile.open(directory.resolve(Journal.FILE_NAME));
  }
}
