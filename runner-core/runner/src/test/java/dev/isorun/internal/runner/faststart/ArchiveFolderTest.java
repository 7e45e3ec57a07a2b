package dev.isorun.internal.runner.faststart;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.runner.support.Cache;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ArchiveFolderTest {
  @Test
  void theCacheIsCutToItsLimitFromTheLongestUnused(@TempDir Path directory) throws IOException {
    Cache cache = new Cache(directory);
    for (int age = 1; age <= 3; age++) {
      Path folder = ArchiveFolder.in(cache, "age" + age).path();
      ArchiveFolder.write(folder.resolve("data"), "x".repeat(100));
      Files.setLastModifiedTime(folder, FileTime.fromMillis(10_000 - age * 1000));
    }

    ArchiveFolder.prune(cache, 250);

    assertThat(directory.resolve("archives").toFile().list())
        .containsExactlyInAnyOrder("age1", "age2");
  }

  @Test
  void classListsJoinWithoutWhatNoArchiveCanHold() {
    List<String> lists =
        List.of(
            "a/A id: 0\nc/C id: 1 super: 0 source: x\na/Torn",
            "a/B id: 0\na/A id: 1\n@cp a/A 2 3\n");

    assertThat(ArchiveBuilder.archivable(lists)).isEqualTo("a/A\na/B\n@cp a/A 2 3\n");
  }
}
