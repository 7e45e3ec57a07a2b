package dev.isorun.internal.fork.clone.setup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.fork.base.FileTrees;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SetUpFilesTest {
  @TempDir Path directory;

  @Test
  void theTemporaryDirectoryIsMadeAsItWas() throws Exception {
    Path temporary = Files.createDirectory(directory.resolve("tmp"));
    Path inside =
        Files.writeString(Files.createDirectory(temporary.resolve("in")).resolve("data"), "a");
    Path changed = Files.writeString(temporary.resolve("changed"), "a");
    SetUpFiles files = new SetUpFiles(directory.resolve("saved"), temporary);

    FileTrees.delete(inside.getParent());
    Files.writeString(changed, "b");
    Files.writeString(temporary.resolve("added"), "b");
    files.restore();

    assertThat(temporary.toFile().list()).containsExactlyInAnyOrder("in", "changed");
    assertThat(List.of(inside, changed)).allSatisfy(file -> assertThat(file).hasContent("a"));
  }
}
