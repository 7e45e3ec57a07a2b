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
      Path folder = ArchiveFolder.parentIn(cache).resolve("age" + age);
      ArchiveFolder.write(folder.resolve("data"), "x".repeat(100));
      Files.setLastModifiedTime(folder, FileTime.fromMillis(10_000 - age * 1000));
    }

    ArchiveFolder.prune(cache, 250);

    assertThat(ArchiveFolder.parentIn(cache).toFile().list())
        .containsExactlyInAnyOrder("age1", "age2");
  }

  @Test
  void classListsJoinWithoutWhatNoArchiveCanHold() {
    ClassList list = new ClassList();

    list.add(
        "# note\na/A id: 0\nown/T id: 1\n@lambda-proxy own/T run\n@cp a/A 1 2\n", "own/T"::equals);
    int added =
        list.add(
            "a/B id: 0\na/A id: 1\nc/C id: 2 super: 0 source: x\n@cp a/A 2 3\na/Torn",
            name -> false);

    assertThat(added).isOne();
    assertThat(list.text()).isEqualTo("a/A\na/B\n@cp a/A 1 2 3\n");
  }
}
