package dev.isorun.internal.runner.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.runner.project.RecordingLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TriggersTest {
  @TempDir Path directory;
  private final Triggers triggers = new Triggers();
  private final RecordingLog log = new RecordingLog();

  private Path write(String name, String text) throws IOException {
    return Files.writeString(directory.resolve(name), text);
  }

  /** Returns what the next round is for. */
  private List<Path> roundThatSees(Path changed, String... writtenByTests) {
    triggers.add(Set.of(changed));
    triggers.roundEnded(Set.of(writtenByTests), false, log);
    return triggers.take();
  }

  @Test
  void aSaveDuringARoundCallsForAnotherEachTime() throws IOException {
    for (int save = 0; save < 10; save++) {
      Path source = write("A.java", "" + save);
      assertThat(roundThatSees(source)).containsExactly(source);
    }
  }

  @Test
  void aRoundThatASaveHasCutShortIsMadeUpForEvenIfTheTextIsTheSame() throws IOException {
    for (int save = 0; save < 5; save++) {
      triggers.add(Set.of(write("A.java", "same")));
      triggers.roundEnded(Set.of(), true, log);
      assertThat(triggers.take()).hasSize(1);
    }
  }

  @Test
  void whatTestsWriteCallsForNone() throws IOException {
    Path generated = write("Generated.java", "a");

    assertThat(roundThatSees(generated, generated.toString())).isEmpty();
    assertThat(triggers.add(Set.of(generated))).as("it cancels a round").isFalse();
    assertThat(triggers.add(Set.of(write("A.java", "")))).as("a source does").isTrue();
  }

  @Test
  void onlyADirectoryThatTestsMoveStandsForItsFiles() throws IOException {
    Path data = write("data.txt", "a");

    assertThat(roundThatSees(data, directory + Triggers.TREE)).isEmpty();
    assertThat(roundThatSees(data, directory.toString())).containsExactly(data);
  }

  @Test
  void sourcesThatAreWrittenUnseenCannotCancelEveryRound() {
    int rounds = 0;
    while (triggers.add(Set.of(directory.resolve("src/test/resources/" + rounds)))) {
      triggers.roundEnded(Set.of(), true, log);
      assertThat(++rounds).isLessThan(10);
    }

    assertThat(rounds).isPositive();
  }

  @Test
  void aFileThatABuildWritesAlikeCallsForOne() throws IOException {
    Path flattened = write("flattened.xml", "a");

    assertThat(roundThatSees(flattened)).containsExactly(flattened);
    assertThat(roundThatSees(flattened)).isEmpty();
    assertThat(log.warnings).isEmpty();
  }

  @Test
  void aFileThatNeverRestsIsNamed() throws IOException {
    int rounds = 0;
    while (!roundThatSees(write("clock", "" + rounds)).isEmpty()) {
      assertThat(++rounds).isLessThan(10);
    }
    assertThat(log.warnings).singleElement().asString().contains("clock changes in every round");
  }
}
