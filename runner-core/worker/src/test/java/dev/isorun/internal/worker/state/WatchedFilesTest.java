package dev.isorun.internal.worker.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WatchedFilesTest {
  @TempDir Path working;
  @TempDir Path temporary;
  private WatchedFiles files;

  @BeforeEach
  void watch() {
    files = new WatchedFiles(working.toFile(), temporary.toFile(), List.of(working + "/state"));
  }

  private static String text(Change change) {
    return String.join(
        " ",
        change.description.get("name"),
        change.description.get("before"),
        "->",
        change.description.get("after"));
  }

  @Test
  void filesThatCameWentOrWereOverwrittenArePutBack() throws IOException {
    Path gone = Files.createDirectory(working.resolve("gone"));
    Files.writeString(gone.resolve("inner"), "inner");
    Files.writeString(working.resolve("config"), "old");
    WatchedFiles.Listing listing = files.list(null);
    Files.delete(gone.resolve("inner"));
    Files.delete(gone);
    Files.writeString(working.resolve("config"), "newer");
    Files.createDirectories(temporary.resolve("junit1234567/deep"));
    Files.createDirectory(working.resolve("state"));

    List<Change> changes = listing.changes();
    changes.forEach(change -> change.undo.run());

    assertThat(changes)
        .map(WatchedFilesTest::text)
        .containsExactlyInAnyOrder(
            "file:gone directory -> absent",
            "file:config 3 bytes -> 5 bytes",
            "file:${java.io.tmpdir}/junit1234567 absent -> directory");
    assertThat(changes).map(change -> change.key).contains("file:${java.io.tmpdir}/junit#");
    assertThat(gone.resolve("inner")).hasContent("inner");
    assertThat(working.resolve("config")).hasContent("old");
    assertThat(temporary).isEmptyDirectory();
  }

  @Test
  void anOldFileThatWasMovedIsNotDeleted() throws IOException {
    Path old = Files.writeString(working.resolve("old"), "the only copy");
    Files.setLastModifiedTime(old, FileTime.fromMillis(0));
    WatchedFiles.Listing listing = files.list(null);
    Path moved = Files.move(old, working.resolve("moved"));

    assertThat(listing.changes())
        .hasSize(2)
        .allSatisfy(
            change -> assertThatThrownBy(change.undo::run).isInstanceOf(RuntimeException.class));
    assertThat(moved).hasContent("the only copy");
  }

  @Test
  void aLogThatAnotherProgramAppendsToNeverHasTheSameKeyTwice() throws IOException {
    Path log = Files.writeString(working.resolve("log"), "a");
    WatchedFiles.Listing first = files.list(null);
    Files.writeString(log, "ab");
    String key = first.changes().get(0).key;
    WatchedFiles.Listing second = files.list(List.of(key));
    Files.writeString(log, "abc");

    assertThat(second.changes()).singleElement().matches(change -> !change.key.equals(key));
  }

  @Test
  void aTemporaryDirectoryThatOthersUseIsLeftAlone() throws IOException {
    Files.createFile(temporary.resolve("theirs"));
    WatchedFiles.Listing listing =
        new WatchedFiles(working.toFile(), temporary.toFile(), List.of()).list(null);
    Files.createFile(temporary.resolve("more"));

    assertThat(listing.changes()).isEmpty();
  }
}
