package dev.isorun.internal.runner.faststart;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.runner.support.Cache;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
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
  void aClassListLosesWhatNoArchiveCanHold() {
    String list = "a/A id: 0\nc/C id: 1 super: 0 source: x\n@cp a/A 2 3\na/Torn";

    assertThat(ArchiveBuilder.archivable(list)).isEqualTo("a/A id: 0\n@cp a/A 2 3\n");
  }
}
