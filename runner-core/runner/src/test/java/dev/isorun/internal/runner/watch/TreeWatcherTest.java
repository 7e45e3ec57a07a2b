package dev.isorun.internal.runner.watch;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TreeWatcherTest {
  @TempDir Path root;

  private Path write(String name) throws IOException {
    Files.createDirectories(root.resolve(name).getParent());
    return Files.writeString(root.resolve(name), name);
  }

  @Test
  void aFileThatEntersOrLeavesTheTreesCountsOnlyIfItHasChanged() throws IOException {
    Files.setLastModifiedTime(write("beside/old"), FileTime.fromMillis(1000));
    write("top/out/made");
    List<Path> both = List.of(root.resolve("top"), root.resolve("beside"));
    try (TreeWatcher files = new TreeWatcher(both.subList(0, 1), path -> false, () -> {})) {
      files.changes();
      Path saved = write("beside/saved");

      assertThat(files.moveTo(both, path -> path.endsWith("out"), 2000)).containsExactly(saved);
    }
  }
}
