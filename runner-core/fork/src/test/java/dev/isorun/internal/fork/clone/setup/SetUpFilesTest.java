package dev.isorun.internal.fork.clone.setup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.touch.Touch;
import dev.isorun.internal.fork.touch.Touches;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SetUpFilesTest {
  @TempDir Path directory;

  /** Each is a kind's letter, and a path from the parent. */
  private static Touches touched(Path parent, String... touches) {
    return new Touches(
        Stream.of(touches)
            .map(text -> Touch.parse(text.charAt(0) + parent.resolve(text.substring(1)).toString()))
            .collect(Collectors.toSet()));
  }

  @Test
  void theTemporaryDirectoryIsResetButElsewhereNothingIsLost() throws Exception {
    Path temporary = Files.createDirectory(directory.resolve("tmp"));
    Path inside =
        Files.writeString(Files.createDirectory(temporary.resolve("in")).resolve("data"), "a");
    Path work = Files.createDirectories(directory.resolve("work/made")).getParent();
    for (String name : List.of("written", "log", "deleted")) {
      Files.writeString(work.resolve(name), "a");
    }
    SetUpFiles files =
        new SetUpFiles(
            directory, temporary, touched(work, "wwritten", "alog", "odeleted", "wmade", "ogone"));

    FileTrees.delete(inside.getParent());
    Files.writeString(temporary.resolve("added"), "b");
    Files.writeString(work.resolve("written"), "b");
    Files.writeString(work.resolve("log"), "ab");
    Files.delete(work.resolve("deleted"));
    files.restore();

    assertThat(temporary.toFile().list()).containsExactly("in");
    assertThat(List.of(inside, work.resolve("written"), work.resolve("deleted")))
        .allSatisfy(file -> assertThat(file).hasContent("a"));
    assertThat(work.resolve("log")).hasContent("ab");
    assertThat(work.resolve("gone")).doesNotExist();

    Files.writeString(work.resolve("made/result"), "b");
    assertThatThrownBy(files::restore).hasMessageContaining("made/result has appeared");
    assertThat(work.resolve("made/result")).hasContent("b");
  }

  @Test
  void aSetUpThatDeletesWhatItDidNotMakeIsNotShared() throws IOException {
    assertThatThrownBy(
            () -> new SetUpFiles(directory, directory.resolve("tmp"), touched(directory, "xold")))
        .hasMessageContaining("it deletes " + directory.resolve("old"));
  }
}
